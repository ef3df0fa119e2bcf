//! A folder's sources in one pack, each below a root node of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::Node;

use super::build::join_credits;
use super::model::{Model, Placement};
use super::models::{self, Attempt, Wanted};
use super::size::Footprint;
use crate::Options;
use crate::diagnostic::{Errors, Log};
use crate::import::IMPORTERS;
use crate::import::imported::Imported;
use crate::import::importer::Request;
use crate::import::limits::SceneSize;
use crate::project::Project;

/// One source of a bundle.
#[derive(Clone, Debug)]
pub struct Member {
    pub path: PathBuf,
    /// Its path in the folder, with `/` between its parts.
    pub file_name: String,
    /// The name of its root node.
    pub root_name: String,
    pub options: Arc<Options>,
}

pub fn import(folder: &Path, members: &[Member], project: &dyn Project, log: &mut Log) -> Result<Imported, Errors> {
    let wanted = members.iter().map(|member| Wanted {
        path: &member.path,
        clips: &[],
        name: member.file_name.as_str().into(),
        own_options: Some(Arc::clone(&member.options)),
    });
    let check_size = |footprints: &[Footprint]| {
        let mut total = SceneSize::default();
        footprints
            .iter()
            .zip(members)
            .try_for_each(|(one, member)| total.add(one.placed_once(), false, &member.file_name))
    };
    let whole = Request { path: folder, options: &Options::default(), importers: IMPORTERS, project };
    let (attempts, too_large) = models::import_all(&wanted.collect::<Vec<_>>(), &whole, |_| true, check_size);

    let (mut errors, mut models) = (Vec::from_iter(too_large.map(|error| error.in_file(folder))), Vec::new());
    for ((attempt, mut own_log), member) in attempts.into_iter().zip(members) {
        errors.extend(own_log.obey_strict(member.options.strict).err().into_iter().flatten());
        log.merge(own_log);
        match attempt {
            Attempt::Decoded(model) => models.push((*model, member)),
            Attempt::Refused(own_errors) => errors.extend(own_errors),
            Attempt::Deferred(_) | Attempt::NotAModel => {}
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let mut bundle = Imported::default();
    bundle.content.metadata = join_credits(models.iter().map(|(model, _)| &model.imported.content.metadata));
    bundle.content.metadata.is_bundle = true;
    for (source, member) in models {
        let mut model = Model::new(source, false, &mut bundle);
        let mut root = Node::named(&member.root_name);
        root.extras = model.extras();
        let (entity, entity_name) = (bundle.content.scene.add_node(&root), &*member.root_name);
        let placement = Placement::plain(entity, entity_name);
        model.place(&placement, &mut bundle);
    }
    Ok(bundle)
}
