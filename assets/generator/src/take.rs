//! Writes a skeleton and one take as text FBX, the way that libraries of motion deliver them: in centimetres, with a
//! namespace, with no mesh, and under the tool's own name for a take.

use std::fmt::Write;
use std::path::Path;

use glam::Vec3;

use crate::Result;

const FRAMES_PER_SECOND: u64 = 30;
const TICKS_PER_FRAME: u64 = 46_186_158_000 / FRAMES_PER_SECOND;
/// A key that blends linearly to the next.
const LINEAR: u32 = 4;

const HEADER: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
 FBXVersion: 7400
 Creator: "asset-generator"
}
GlobalSettings: {
 Properties70: {
  P: "UnitScaleFactor", "double", "Number", "", 1
  P: "TimeMode", "enum", "", "", 6
 }
}
"#;

/// A joint's name, its parent's position among the joints, and its offset from that in metres.
pub type Joint = (&'static str, Option<usize>, Vec3);

/// `pose` is given a joint's name and the share of the take that has passed. It returns how far the joint has moved, and its
/// Euler angles in degrees.
pub fn write(path: &Path, joints: &[Joint], frames: u64, pose: impl Fn(&str, f32) -> [Vec3; 2]) -> Result {
    let (mut objects, mut links) = (String::new(), String::from(" C: \"OO\", 2, 1\n"));
    let end = frames * TICKS_PER_FRAME;
    writeln!(objects, " AnimationStack: 1, \"AnimStack::Take 001\", \"\" {{\n  Properties70: {{")?;
    writeln!(objects, "   P: \"LocalStop\", \"KTime\", \"Time\", \"\", {end}\n  }}\n }}")?;
    writeln!(objects, " AnimationLayer: 2, \"AnimLayer::Base\", \"\" {{\n }}")?;
    let id_of = |joint: usize| 100 * (joint + 1);
    for (joint, &(name, parent, offset)) in joints.iter().enumerate() {
        let (id, [x, y, z]) = (id_of(joint), (offset * 100.0).round().to_array());
        writeln!(objects, " Model: {id}, \"Model::mocap:{name}\", \"LimbNode\" {{\n  Properties70: {{")?;
        writeln!(objects, "   P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\", {x}, {y}, {z}\n  }}\n }}")?;
        writeln!(links, " C: \"OO\", {id}, {}", parent.map_or(0, id_of))?;

        let poses: Vec<_> = (0..=frames).map(|frame| pose(name, frame as f32 / frames as f32)).collect();
        for (part, property) in ["Lcl Translation", "Lcl Rotation"].into_iter().enumerate() {
            if poses.iter().all(|pose| pose[part] == Vec3::ZERO) {
                continue;
            }
            let group = id + 10 * (part + 1);
            writeln!(objects, " AnimationCurveNode: {group}, \"AnimCurveNode::\", \"\" {{\n }}")?;
            writeln!(links, " C: \"OO\", {group}, 2\n C: \"OP\", {group}, {id}, \"{property}\"")?;
            for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
                let value = |pose: &[Vec3; 2]| if part == 0 { (offset + pose[0])[axis] * 100.0 } else { pose[1][axis] };
                write_curve(&mut objects, group + 1 + axis, poses.iter().map(value).collect())?;
                writeln!(links, " C: \"OP\", {}, {group}, \"d|{letter}\"", group + 1 + axis)?;
            }
        }
    }
    Ok(std::fs::write(path, format!("{HEADER}Objects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"))?)
}

fn write_curve(out: &mut String, id: usize, mut values: Vec<f32>) -> Result {
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    let times = (0..values.len() as u64).map(|frame| (frame * TICKS_PER_FRAME).to_string()).collect();
    let arrays: [(&str, Vec<String>); 5] = [
        ("KeyTime", times),
        ("KeyValueFloat", values.iter().map(|value| format!("{:.2}", value + 0.0)).collect()),
        ("KeyAttrFlags", vec![LINEAR.to_string()]),
        ("KeyAttrDataFloat", vec!["0".to_owned(); 4]),
        ("KeyAttrRefCount", vec![values.len().to_string()]),
    ];
    writeln!(out, " AnimationCurve: {id}, \"AnimCurve::\", \"\" {{")?;
    for (name, items) in arrays {
        writeln!(out, "  {name}: *{} {{\n   a: {}\n  }}", items.len(), items.join(","))?;
    }
    Ok(writeln!(out, " }}")?)
}
