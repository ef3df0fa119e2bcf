//! Which models are compared, and how they are cooked.

use std::path::{Path, PathBuf, absolute};
use std::process::Command;

use crate::Outcome;

const OURS: &[&str] =
    &["AnimatedCube/AnimatedCube.gltf", "Showcase/Showcase.gltf", "Tentacle/Tentacle.gltf", "Warden/Warden.gltf"];

/// These use only what Bevy's glTF loader reads rightly. It gives an image file one sampler, and so fails TextureSettingsTest.
const PUBLIC: &[&str] = &[
    "AlphaBlendModeTest",
    "AnimatedMorphCube",
    "AnisotropyStrengthTest",
    "Cameras",
    "CesiumMan",
    "ClearCoatTest",
    "DamagedHelmet",
    "DirectionalLight",
    "EmissiveStrengthTest",
    "FlightHelmet",
    "Fox",
    "InterpolationTest",
    "LightsPunctualLamp",
    "MorphStressTest",
    "MultiUVTest",
    "NegativeScaleTest",
    "NormalTangentMirrorTest",
    "SpecularTest",
    "TransmissionTest",
    "UnlitTest",
    "VertexColorTest",
];

pub fn default_set(conformance: &Path) -> Outcome<Vec<PathBuf>> {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets");
    let mut models: Vec<PathBuf> = OURS.iter().map(|model| assets.join(model)).collect();
    let public = conformance.join("models");
    if !public.is_dir() {
        println!(
            "There is no {}, so only our own models are compared. CONFORMANCE names that folder.",
            public.display()
        );
        return Ok(models);
    }
    for name in PUBLIC {
        models.push(public.join(name).join(format!("{name}.gltf")));
    }
    Ok(models)
}

/// The paths are absolute.
pub struct Files {
    pub gltf: PathBuf,
    pub portable: PathBuf,
    pub default: PathBuf,
}

pub fn cook(firecook: &Path, model: &Path, out: &Path, name: &str) -> Outcome<Files> {
    let run = |command: &mut Command| -> Outcome<()> {
        let output = command.output().map_err(|error| format!("{}: {error}", firecook.display()))?;
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).trim().into()) }
    };
    let output = |ending: &str| absolute(out.join(format!("{name}{ending}")));
    let mut files =
        Files { gltf: model.canonicalize()?, portable: output("-portable.pack")?, default: output(".pack")? };
    run(Command::new(firecook).arg(model).arg("--portable-textures").arg("-o").arg(&files.portable))?;
    run(Command::new(firecook).arg(model).arg("-o").arg(&files.default))?;
    if !model.extension().is_some_and(|extension| extension == "gltf" || extension == "glb") {
        files.gltf = output(".glb")?;
        run(Command::new(firecook).arg("export").arg(&files.default).arg("-o").arg(&files.gltf))?;
    }
    Ok(files)
}
