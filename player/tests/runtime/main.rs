//! What a game does with a world, through the public API and with no device.

mod attaching;
mod fades;
mod figure;
mod layers;
mod motion;
mod rays;
mod setting;
