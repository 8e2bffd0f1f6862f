//! One entity's timers as bytes: the scheduler's exports of its owner and its shadow.

use std::any::{TypeId, type_name};
use std::borrow::Cow;

use bevy_ecs::entity::{EntityMapper, MapEntities};
use bevy_ecs::prelude::*;
use pulsewheel::__saving::{Envelope, check_nesting, decode, encode};
use pulsewheel::{EventId, Loader, Owner, SnapshotError};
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
    owner: Option<ByteBuf>,
    shadow: Option<ByteBuf>,
}

/// The name of its type, and the event in MessagePack.
type SavedEvent = (Cow<'static, str>, ByteBuf);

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
    pub fn save(&self, entity: Entity) -> Result<Vec<u8>, SnapshotError> {
        let export = |owner: Option<Owner>| {
            let bytes = owner.map(|it| self.scheduler.export_owner_as(it, |it| self.written(it)));
            bytes.transpose().map(|bytes| bytes.map(ByteBuf::from))
        };
        let owner = self.find_owner(entity);
        ENVELOPE.seal(&Save {
            entity: entity.to_bits(),
            owner: export(owner)?,
            shadow: export(owner.and_then(|owner| self.find_shadow(owner)))?,
        })
    }

    /// Gives `entity` the timers of a [save](Self::save): all of them, or on an error none. They
    /// get new ids, and keep their real lengths if the fixed rate has changed.
    ///
    /// `here` says which entity now stands for each other one that the save names. Where it gives
    /// `None`, a timer that could not outlive that entity is
    /// [cancelled](crate::CancelledByDespawn), and an event names `Entity::PLACEHOLDER` instead.
    pub fn load(
        &mut self,
        entity: Entity,
        bytes: &[u8],
        here: impl Fn(Entity) -> Option<Entity>,
    ) -> Result<(), SnapshotError> {
        let save: Save = ENVELOPE.open(bytes)?;
        let Some(of_owner) = &save.owner else {
            return Ok(());
        };
        let here = |saved: Entity| match saved.to_bits() == save.entity {
            true => entity,
            false => here(saved).unwrap_or(Entity::PLACEHOLDER),
        };
        let owner = self.owner(entity);
        // An import keeps the greater count of pauses, which must not be one for being disabled.
        self.set_disabled(owner, false)?;
        self.chores.stale.push(owner);
        // The shadow goes first, since all that its import does can be undone.
        let mut of_shadow = Ok(Vec::new());
        if let Some(bytes) = &save.shadow {
            let shadow = self.shadow(owner);
            of_shadow = self.import(shadow, bytes, &here);
        }
        let outcome = of_shadow.and_then(|of_shadow| {
            let undo =
                |timers: &mut Timers| of_shadow.iter().for_each(|&it| _ = timers.cancel_armed(it));
            self.import(owner, of_owner, &here)
                .map(drop)
                .inspect_err(|_| undo(self))
        });
        self.update_shadow(owner);
        self.forget(Entity::PLACEHOLDER);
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

    fn import(
        &mut self,
        owner: Owner,
        bytes: &[u8],
        here: &dyn Fn(Entity) -> Entity,
    ) -> Result<Vec<EventId>, SnapshotError> {
        let (mut named, mut payloads) = (Vec::new(), Vec::new());
        let key_here = |key| {
            let entity = Entity::try_from_bits(key).map_or(Entity::PLACEHOLDER, here);
            *named.push_mut(entity.to_bits())
        };
        let payload = |(name, bytes): SavedEvent| {
            let saved = self.saved_types.iter().find(|it| it.name == name);
            let payload = (saved.ok_or_else(|| "no saved type has this name".into()))
                .and_then(|it| (it.read)(&mut self.shelves, &bytes, &mut Translation(here)))
                .map_err(|why| SnapshotError::Decode(format!("{name:?}: {why}")))?;
            Ok(payloads.push_mut(payload).clone())
        };
        let loader = Loader::new().rescale();
        let imported =
            loader.import_owner_as(&mut self.scheduler, (owner, bytes), key_here, payload);
        let added = named.iter().filter_map(|&it| self.scheduler.find_owner(it));
        self.chores.stale.extend(added);
        match imported {
            Ok(imported) => Ok(imported.timers),
            Err(error) => {
                payloads.into_iter().for_each(|it| self.dispose(it, None));
                Err(error)
            }
        }
    }
}
