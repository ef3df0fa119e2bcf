//! Plays the game with no window: by its inputs alone, and with no device unless a picture is wanted.

use firecook::Progress;
use fireplay::{DeviceOptions, PackId, Player, World};
use glam::{Vec3, Vec3Swizzles};
use lamplighter::hud::Hud;
use lamplighter::{Game, Input, Outcome, Result, art};

const SIZE: [u32; 2] = [320, 180];

fn load(mut load: impl FnMut(&std::path::Path) -> fireplay::Result<PackId>) -> Result<[PackId; 2]> {
    let folder = tempfile::tempdir()?;
    let [yard, cast] = art::cook(folder.path(), &Progress::default())?;
    Ok([load(&yard)?, load(&cast)?])
}

fn start() -> Result<(World, Game)> {
    let mut world = World::new();
    let packs = load(|path| world.load(path))?;
    Game::start(&mut world, packs).map(|game| (world, game))
}

/// Walks to the nearest dark lamp, and waves the torch there.
fn bot(game: &Game) -> Input {
    let ways =
        game.lamps().filter(|(_, is_lit)| !is_lit).map(|(place, _)| Vec3::from(place) - Vec3::from(game.place()));
    match ways.min_by(|a, b| a.length().total_cmp(&b.length())) {
        Some(way) if way.length() > 1.1 => Input { way: way.xz().into(), ..Input::default() },
        _ => Input { waves: true, ..Input::default() },
    }
}

fn play(world: &mut World, game: &mut Game, (seconds, rate): (u32, u32), choose: impl Fn(&Game) -> Input) -> Result {
    (0..seconds * rate).try_for_each(|_| game.step(world, choose(game), 1.0 / rate as f32))
}

#[test]
fn walking_to_each_lamp_and_waving_wins_at_any_frame_rate() -> Result {
    for rate in [12, 60, 240] {
        let (mut world, mut game) = start()?;
        play(&mut world, &mut game, (2, rate), |_| Input { waves: true, ..Input::default() })?;
        assert!(game.lamps().all(|(_, is_lit)| !is_lit) && game.lines().is_empty());
        play(&mut world, &mut game, (40, rate), bot)?;
        assert_eq!((game.outcome(), game.lamps().count(), game.lines().len()), (Some(Outcome::Won), 4, 48));
    }
    Ok(())
}

#[test]
fn standing_still_loses() -> Result {
    let (mut world, mut game) = start()?;
    play(&mut world, &mut game, (5, 60), |_| Input::default())?;
    assert_eq!(game.hearts, 3);
    play(&mut world, &mut game, (30, 60), |_| Input::default())?;
    assert_eq!(game.outcome(), Some(Outcome::Lost));
    Ok(())
}

#[test]
fn a_post_and_the_edge_of_the_yard_stop_the_warden() -> Result {
    let (mut world, mut game) = start()?;
    let post = Vec3::from(game.lamps().last().unwrap().0);
    for _ in 0..240 {
        let way = post - Vec3::from(game.place());
        assert!(way.length() > 0.45, "{way}");
        game.step(&mut world, Input { way: way.xz().into(), ..Input::default() }, 1.0 / 60.0)?;
    }
    assert!(post.distance(game.place().into()) < 1.0);
    play(&mut world, &mut game, (3, 60), |_| Input { way: [0.0, 1.0], ..Input::default() })?;
    assert!((4.3..4.8).contains(&game.place()[2]), "{:?}", game.place());
    Ok(())
}

#[test]
fn a_click_sends_the_warden_to_the_ground_under_it() -> Result {
    let (mut world, mut game) = start()?;
    // The level's camera looks at this point.
    game.step(&mut world, Input { click: Some((SIZE, [160.0, 90.0])), ..Input::default() }, 0.0)?;
    play(&mut world, &mut game, (3, 60), |_| Input::default())?;
    assert!(Vec3::from(game.place()).distance(Vec3::Z * 0.6) < 0.5, "{:?}", game.place());
    game.end(&mut world)?;
    assert!(world.bounds().is_empty());
    Ok(())
}

#[test]
fn a_player_plays_the_same_game_and_shows_the_lamps_and_the_hud() -> Result {
    let mut options = DeviceOptions::default();
    options.validation = true;
    let (mut player, hud) = (Player::new(&options)?, Hud::new()?);
    let packs = load(|path| player.load(path))?;
    let mut game = Game::start(player.world_mut(), packs)?;
    let look = |player: &mut Player, game: &Game| -> Result<(u32, [u8; 3])> {
        (*player.ui_mut(), *player.lines_mut()) = (hud.playing(game, SIZE), game.lines());
        let picture = player.picture(&game.view(player.world())?, SIZE)?;
        // The last lamp's mark in the HUD covers this pixel.
        Ok((picture.pixels.iter().map(|pixel| u32::from(pixel[0])).sum(), picture.pixels[11 * 320 + 43]))
    };
    let (dark, unmarked) = look(&mut player, &game)?;
    play(player.world_mut(), &mut game, (40, 30), bot)?;
    let (lit, marked) = look(&mut player, &game)?;
    assert!(lit > dark * 3 / 2 && unmarked[0] < 50 && marked == [255, 180, 70], "{dark} {lit} {unmarked:?} {marked:?}");

    let (mut world, mut unseen) = start()?;
    play(&mut world, &mut unseen, (40, 30), bot)?;
    assert_eq!((game.place(), game.hearts), (unseen.place(), unseen.hearts));
    Ok(player.close()?)
}
