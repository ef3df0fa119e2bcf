use super::chunk::{self, Filter, Group};
use super::streams::push_number;
use super::words::{Ranks, Word, Words};

fn every_filter() -> Vec<Filter> {
    let mut filters = vec![Filter::None, Filter::Bc7, Filter::Bc4 { channels: 1 }, Filter::Bc4 { channels: 2 }];
    filters.extend([2, 4].map(|index_bytes| Filter::Triangles { index_bytes }));
    for (word, ranks) in Word::ALL.into_iter().flat_map(|word| Ranks::ALL.map(|ranks| (word, ranks))) {
        for (order, has_repeats) in (0..3).flat_map(|order| [(order, false), (order, true)]) {
            filters.push(Filter::Words(Words { word, columns: order + 1, has_repeats, ranks, order }));
        }
    }
    filters
}

/// Bytes from `alphabet`, with three runs of the filter's elements among them, and their filtered form.
fn sample(filter: Filter, alphabet: &[u8], random: &mut fastrand::Rng) -> (Vec<u8>, Vec<Vec<u8>>) {
    let (mut runs, mut end) = (Vec::new(), 0);
    for _ in 0..3 {
        let start = end + random.usize(0..9);
        end = start + random.usize(1..400) * filter.element_bytes();
        runs.push(start..end);
    }
    let plain: Vec<u8> = (0..end + 5).map(|_| *random.choice(alphabet).unwrap()).collect();
    let group = Group { filter, runs };
    let streams = group.apply(&plain);
    let filtered = chunk::filtered(&plain, vec![(group, streams)]);
    (plain, filtered)
}

fn joined(streams: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for stream in streams {
        push_number(&mut bytes, stream.len() as u32);
        bytes.extend(stream);
    }
    bytes
}

#[test]
fn every_filter_gives_back_any_bytes() {
    let (mut random, any) = (fastrand::Rng::with_seed(1), Vec::from_iter(0..=255));
    for filter in every_filter() {
        for alphabet in [&any[..], &[0], &[255], &[0, 0, 0, 0, 1, 2], &[0x40, 0xc0, 0x80, 0xff]] {
            let (plain, streams) = sample(filter, alphabet, &mut random);
            let mut back = vec![7; plain.len()];
            assert_eq!(chunk::unfilter(&joined(&streams), &mut back), Ok(()), "{filter:?}");
            assert!(back == plain, "{filter:?} of {alphabet:?}");
        }
    }
}

#[test]
fn damaged_streams_are_refused_or_decoded_and_never_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    for filter in every_filter() {
        let (mut plain, streams) = sample(filter, &[0, 0, 0, 1, 0x40], &mut random);
        let good = joined(&streams);
        assert!((0..good.len()).step_by(97).all(|len| chunk::unfilter(&good[..len], &mut plain).is_err()));
        for round in 0..200 {
            let mut bad = good.clone();
            bad[random.usize(..if round < 100 { 24 } else { good.len() })] = random.u8(..);
            let _ = chunk::unfilter(&bad, &mut plain);
        }
    }
}

#[test]
fn a_grid_of_triangles_takes_two_bytes_each_before_compression() {
    let mut numbers = std::collections::HashMap::new();
    let cells = (0..20 * 100).map(|cell| cell / 20 * 21 + cell % 20);
    let corners = cells.flat_map(|at| [at, at + 21, at + 1, at + 1, at + 21, at + 22]);
    let in_order_of_use = |corner| {
        let next = numbers.len() as u16;
        *numbers.entry(corner).or_insert(next)
    };
    let bytes: Vec<u8> = corners.map(in_order_of_use).flat_map(u16::to_le_bytes).collect();
    let streams = super::triangles::apply(&bytes, 2, &[4000]);
    assert_eq!(streams.iter().map(Vec::len).collect::<Vec<_>>(), [4000, 4002, 0]);
}

#[cfg(feature = "zstd")]
#[test]
fn the_decoder_in_rust_reads_what_the_encoder_writes() {
    let mut random = fastrand::Rng::with_seed(3);
    let long = (0..3 << 20).map(|at: u32| (at % 251) as u8 ^ u8::from(random.u8(..) == 0)).collect();
    for streams in [vec![vec![1]], sample(Filter::Bc7, &[0x40, 1, 2], &mut random).1, vec![long]] {
        let (frame, wanted) = (super::compress::frame(&streams, 9).unwrap(), joined(&streams));
        let with_filling = [&frame[..], &[0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 0, 0]].concat();
        let mut found = vec![0; wanted.len()];
        assert_eq!(super::expand::decompress_in_rust(&with_filling, &mut found), Ok(wanted.len()));
        assert!(found == wanted);
    }
}

#[cfg(feature = "zstd")]
#[test]
fn both_decoders_take_a_window_of_8_mib_and_no_more() {
    for (window, is_taken) in [(0, true), (13 << 3, true), (13 << 3 | 1, false), (17 << 3, false)] {
        // It has one block, which holds one byte as it is.
        let frame = [0x28, 0xb5, 0x2f, 0xfd, 0, window, 9, 0, 0, 42];
        for decompress in [super::expand::decompress_in_c, super::expand::decompress_in_rust] {
            assert_eq!(decompress(&[frame, frame].concat(), &mut [0; 2]).ok(), is_taken.then_some(2), "{window}");
        }
    }
}

#[test]
fn a_stream_with_more_than_its_filter_reads_is_refused() {
    let words = Filter::Words(Words { word: Word::U16, columns: 1, has_repeats: false, ranks: Ranks::InRun, order: 1 });
    let triangles = Filter::Triangles { index_bytes: 2 };
    for (filter, lengthened) in [(triangles, 4..5), (triangles, 5..6), (words, 4..8)] {
        let (mut plain, mut streams) = sample(filter, &[0, 1, 2], &mut fastrand::Rng::with_seed(4));
        streams[lengthened].iter_mut().for_each(|stream| stream.push(0));
        assert!(chunk::unfilter(&joined(&streams), &mut plain).unwrap_err().contains("left over"), "{filter:?}");
    }
    let (mut plain, mut streams) = sample(Filter::Bc7, &[0x40], &mut fastrand::Rng::with_seed(4));
    streams[3][0] = 3;
    assert!(chunk::unfilter(&joined(&streams), &mut plain).unwrap_err().contains("kind"));
    let number = |last| super::streams::Stream(&[255, 255, 255, 255, last]).number().ok();
    assert_eq!([15, 16].map(number), [Some(u32::MAX), None]);
}
