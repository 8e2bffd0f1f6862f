//! The state of the game, and the types that it is made of. The methods of [`World`] keep its
//! registries in step with the things in them.

mod atlas;
mod auction;
mod character;
pub(crate) mod content;
mod event;
mod link;
mod magic;
mod news;
mod object;
mod owners;
mod placing_characters;
mod placing_objects;
pub(crate) mod records;
mod saver;
mod state;
mod stocking;
mod telling;
mod thing;
mod world_file;

pub(crate) use atlas::{Atlas, Direction, RoomAddress};
pub(crate) use auction::Auction;
pub(crate) use character::{Character, Mob, Player, Sheet, Vitals};
pub(crate) use event::{Event, key};
pub(crate) use link::{Arrival, Link};
pub(crate) use magic::{Affect, Spell};
pub(crate) use object::{Item, MOST_IN_ONE_PLACE, Object, Place};
pub(crate) use saver::{Batch, Saver, SavingThread};
pub(crate) use state::World;
pub(crate) use thing::{AreaId, CharacterId, ObjectId, RoomId, Thing};
