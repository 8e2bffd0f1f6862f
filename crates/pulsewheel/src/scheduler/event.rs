//! What can be scheduled.

/// A value that a timer carries. Most games use one enum.
///
/// With the `derive` feature, `#[derive(Event)]` writes the impl. By hand, it is:
///
/// ```
/// enum Action { Think, Regenerate }
///
/// impl pulsewheel::Event for Action {
///     fn kind(&self) -> &str {
///         match self {
///             Action::Think => "think",
///             Action::Regenerate => "regenerate",
///         }
///     }
/// }
/// ```
pub trait Event {
    /// The name under which reports group this event. The default is the type's name.
    fn kind(&self) -> &str {
        std::any::type_name::<Self>()
    }

    /// Whether snapshots and exports keep this event, as they do by default.
    fn durability(&self) -> Durability {
        Durability::Saved
    }
}

/// What becomes of an event when the server restarts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Durability {
    /// It is left out of saves and never missed: a sword swing, an animation.
    Ephemeral,
    /// It is left out of saves, because loading the world arms it again: a mob's thinking.
    Reconstructible,
    /// It is saved with its time: a curse that wears off.
    #[default]
    Saved,
}

macro_rules! named_by_type {
    ($($type:ty),+) => { $(impl Event for $type {})+ };
}

named_by_type!(
    (),
    u8,
    u16,
    u32,
    u64,
    u128,
    usize,
    i8,
    i16,
    i32,
    i64,
    i128,
    isize
);

impl Event for &'static str {
    fn kind(&self) -> &str {
        self
    }
}

impl Event for String {
    fn kind(&self) -> &str {
        self
    }
}
