//! One entity's timers as bytes: the scheduler's exports of its owner and its shadow.

use std::any::{TypeId, type_name};
use std::borrow::Cow;
use std::time::Duration;

use bevy_ecs::entity::{EntityMapper, MapEntities};
use bevy_ecs::prelude::*;
use pulsewheel::__saving::{Envelope, OpenExport, check_nesting, decode, encode};
use pulsewheel::{Error, Owner, SnapshotError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::Timers;
use crate::payload::{Content, Kind, Payload, Triggered};
use crate::shelves::{Shelves, Ticket};

const ENVELOPE: Envelope = Envelope {
    magic: *b"PWBE",
    name: "save of an entity's timers",
    version: 1,
};

#[derive(Serialize, Deserialize)]
struct Save {
    /// Its bits.
    entity: u64,
    /// The length of a step, in nanoseconds.
    step: u64,
    owner: Option<ByteBuf>,
    shadow: Option<ByteBuf>,
}

/// The name of its type, and the event in MessagePack.
type SavedEvent = (Cow<'static, str>, ByteBuf);

/// The owner's and the shadow's.
type Exports = [Option<OpenExport<Payload>>; 2];

/// `None` for an event of another type.
type Written = Option<Result<Vec<u8>, String>>;

pub(crate) struct SavedType {
    name: &'static str,
    id: TypeId,
    write: fn(&Shelves, Ticket) -> Written,
    read: fn(&mut Shelves, &[u8], &mut dyn EntityMapper) -> Result<Payload, String>,
}

fn write<E: Serialize + 'static>(shelves: &Shelves, ticket: Ticket) -> Written {
    let mut bytes = Vec::new();
    Some(encode(shelves.get::<E>(ticket)?, &mut bytes).map(|()| bytes))
}

fn read<E: Triggered + MapEntities + DeserializeOwned>(
    shelves: &mut Shelves,
    bytes: &[u8],
    mut mapper: &mut dyn EntityMapper,
) -> Result<Payload, String> {
    check_nesting(bytes)?;
    let mut event: E = decode(bytes)?;
    event.map_entities(&mut mapper);
    Ok(Payload::event(Kind::of::<E>(), shelves.put(event), None))
}

/// From the entities of a save to those of this world.
struct Translation<'a>(&'a dyn Fn(Entity) -> Entity);

impl EntityMapper for Translation<'_> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0(source)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

impl Timers {
    /// The timers that an entity owns, as bytes to store beside its components. They keep their
    /// remaining times, beats, keys and targets, and the entity its pauses and holds.
    ///
    /// Only events of [saved types](crate::RegisterTimerEvent::register_saved_timer_event) are
    /// kept. Other events, routines and the timers of the entity's children are left out.
    pub fn export_entity(&self, entity: Entity) -> Result<Vec<u8>, SnapshotError> {
        let export = |owner: Option<Owner>| {
            let bytes = owner.map(|it| self.scheduler.export_owner_as(it, |it| self.written(it)));
            bytes.transpose().map(|bytes| bytes.map(ByteBuf::from))
        };
        let owner = self.find_owner(entity);
        ENVELOPE.seal(&Save {
            entity: entity.to_bits(),
            step: self.step.as_nanos().try_into().unwrap_or(u64::MAX),
            owner: export(owner)?,
            shadow: export(owner.and_then(|owner| self.find_shadow(owner)))?,
        })
    }

    /// Gives `entity` the timers of a [save](Self::export_entity): all of them, or on an error none. They
    /// get new ids, and keep their real lengths if the fixed rate has changed. One with a
    /// [key](crate::Delay::key) replaces any that the entity has under it.
    ///
    /// `here` says which entity now stands for each other one that the save names. Where it gives
    /// `None`, a timer that could not outlive that entity is
    /// [cancelled](crate::CancelledByDespawn), and `Entity::PLACEHOLDER` stands for it in events
    /// and reports.
    pub fn import_entity(
        &mut self,
        entity: Entity,
        bytes: &[u8],
        here: impl Fn(Entity) -> Option<Entity>,
    ) -> Result<(), SnapshotError> {
        let save: Save = ENVELOPE.open(bytes)?;
        let here = |saved: Entity| match saved.to_bits() == save.entity {
            true => entity,
            false => here(saved).unwrap_or(Entity::PLACEHOLDER),
        };
        let mut unarmed = Vec::new();
        let outcome = (self.open_exports(&save, &here, &mut unarmed)).and_then(|exports| {
            let step = Duration::from_nanos(save.step);
            self.import(entity, exports, step, &here, &mut unarmed)
        });
        unarmed.into_iter().for_each(|it| self.dispose(it, None));
        if let Some(absent) = self.find_owner(Entity::PLACEHOLDER) {
            self.remove_owner(absent, Some(Entity::PLACEHOLDER));
        }
        outcome
    }

    #[track_caller]
    pub(crate) fn add_saved_type<E>(&mut self, name: &'static str)
    where
        E: Triggered + MapEntities + Serialize + DeserializeOwned,
    {
        let id = TypeId::of::<E>();
        let is_taken = (self.saved_types.iter()).any(|it| it.name == name && it.id != id);
        let rust_name = type_name::<E>();
        assert!(
            !is_taken,
            "{rust_name} cannot be saved as {name:?}, since another type is"
        );
        self.saved_types.push(SavedType {
            name,
            id,
            write: write::<E>,
            read: read::<E>,
        });
    }

    fn written(&self, payload: &Payload) -> Result<Option<SavedEvent>, SnapshotError> {
        let Content::Event(_, ticket, _) = payload.content else {
            return Ok(None);
        };
        let written = self.saved_types.iter().find_map(|saved| {
            let bytes = (saved.write)(&self.shelves, ticket)?;
            let name = saved.name;
            let bytes = bytes.map_err(|why| SnapshotError::Encode(format!("{name:?}: {why}")));
            Some(bytes.map(|bytes| (name.into(), bytes.into())))
        });
        written.transpose()
    }

    /// Each event is shelved, and listed in `unarmed`.
    fn open_exports(
        &mut self,
        save: &Save,
        here: &dyn Fn(Entity) -> Entity,
        unarmed: &mut Vec<Payload>,
    ) -> Result<Exports, SnapshotError> {
        let mut payload = |(name, bytes): SavedEvent| {
            let saved = self.saved_types.iter().find(|it| it.name == name);
            let payload = (saved.ok_or_else(|| "no saved type has this name".into()))
                .and_then(|it| (it.read)(&mut self.shelves, &bytes, &mut Translation(here)))
                .map_err(|why| SnapshotError::Decode(format!("{name:?}: {why}")))?;
            Ok(unarmed.push_mut(payload).clone())
        };
        let mut open = |bytes: &Option<ByteBuf>| {
            (bytes.as_ref().map(|it| OpenExport::new(it, &mut payload))).transpose()
        };
        Ok([open(&save.owner)?, open(&save.shadow)?])
    }

    /// Takes each event that it arms off the front of `unarmed`.
    fn import(
        &mut self,
        entity: Entity,
        exports: Exports,
        step: Duration,
        here: &dyn Fn(Entity) -> Entity,
        unarmed: &mut Vec<Payload>,
    ) -> Result<(), SnapshotError> {
        // Once keys have been freed it is too late to refuse.
        if self.scheduler.len() + unarmed.len() > self.health().capacity.max_pending {
            return Err(Error::Full.into());
        }
        for key in exports.iter().flatten().flat_map(OpenExport::keys) {
            (self.keyed(Some(entity), key)).map(|holder| self.cancel_armed(holder));
        }
        let owner = self.owner(entity);
        // An import keeps the greater count of pauses, which must not be one for being disabled.
        self.set_disabled(owner, false)?;
        self.chores.stale.push(owner);
        for (export, is_shadows) in exports.into_iter().zip([false, true]) {
            let Some(mut export) = export else { continue };
            let into = if is_shadows {
                self.shadow(owner)
            } else {
                owner
            };
            export.map_owner_keys(self.scheduler.owner_key(into).unwrap_or_default(), |key| {
                let party = Entity::try_from_bits(key).map_or(Entity::PLACEHOLDER, here);
                self.owner(party);
                party.to_bits()
            });
            let imported = export.import(&mut self.scheduler, into, step)?;
            unarmed.drain(..imported.timers.len() + imported.orphans.len());
            unarmed.extend(imported.orphans.into_iter().map(|it| it.event));
            self.update_shadow(owner);
        }
        Ok(())
    }
}
