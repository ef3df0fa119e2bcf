//! The handles that a game holds, and the keys behind them.

slotmap::new_key_type! {
    pub(super) struct PackKey;
    pub(super) struct InstanceKey;
    pub(crate) struct GroupKey;
}

/// A loaded pack. Once it is unloaded, using this is [`Error::StaleHandle`](crate::Error::StaleHandle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PackId {
    pub(super) world: u32,
    pub(super) key: PackKey,
}

/// A spawned copy. Once it is despawned or its pack unloaded, using this is
/// [`Error::StaleHandle`](crate::Error::StaleHandle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    pub(super) world: u32,
    pub(super) key: InstanceKey,
}
