//! A panorama by itself, which becomes a pack that holds only an environment.

use super::files::Files;
use super::imported::{Imported, SourceImage};
use super::importer::{Plan, Request};
use crate::diagnostic::Errors;

/// The picture is not read here. Like any image, it is decoded by the pass that cooks it.
struct SkyPlan(SourceImage);

pub fn plan(request: &Request<'_>, _: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    Ok(Box::new(SkyPlan(SourceImage::from_file(request.path, (request.path.to_owned(), String::new())))))
}

impl Plan for SkyPlan {
    fn decode(self: Box<Self>, _: &mut Files<'_>) -> Result<Imported, Errors> {
        Ok(Imported { skies: vec![self.0], ..Imported::default() })
    }
}
