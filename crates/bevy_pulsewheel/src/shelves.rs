//! Where events wait: one shelf for each type, so that none is boxed. A timer holds a [`Ticket`].

use std::any::{Any, TypeId, type_name};
use std::iter::zip;

use bevy_ecs::entity::EntityMapper;
use foldhash::HashMap;
use pulsewheel::__speed::prefetch_address;

/// Names one event. Whoever ends its timer must take the event, or discard it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket {
    shelf: u32,
    cell: u32,
}

impl Ticket {
    /// Whether the two events are of one type.
    #[inline]
    pub(crate) fn is_beside(self, other: Ticket) -> bool {
        self.shelf == other.shelf
    }
}

pub(crate) struct Shelf<E> {
    cells: Vec<Option<E>>,
    /// The last is used first, since it is likely to be in the cache.
    free: Vec<u32>,
    /// Known once the type has repeated or been registered.
    pub(crate) clone: Option<fn(&E) -> E>,
    /// Known once the type has been registered.
    pub(crate) map_entities: Option<fn(&mut E, &mut dyn EntityMapper)>,
}

impl<E> Shelf<E> {
    const EMPTY: Shelf<E> = Shelf {
        cells: Vec::new(),
        free: Vec::new(),
        clone: None,
        map_entities: None,
    };

    pub(crate) fn get(&self, ticket: Ticket) -> &E {
        let cell = self.cells[ticket.cell as usize].as_ref();
        cell.expect("a ticket has its event")
    }

    pub(crate) fn cloned(&self, ticket: Ticket) -> E {
        self.clone.expect("arming a repeat sets it")(self.get(ticket))
    }

    pub(crate) fn take(&mut self, ticket: Ticket) -> E {
        self.free.push(ticket.cell);
        let cell = self.cells[ticket.cell as usize].take();
        cell.expect("a ticket has its event")
    }

    fn put(&mut self, event: E) -> u32 {
        let cell = self.free.pop().unwrap_or_else(|| {
            self.cells.push(None);
            self.cells.len() as u32 - 1
        });
        self.cells[cell as usize] = Some(event);
        cell
    }
}

/// A shelf, without its type.
trait AnyShelf: Any + Send + Sync {
    fn prefetch(&self, ticket: Ticket);

    fn discard(&mut self, ticket: Ticket);

    fn clear(&mut self);

    /// The name of its type, if it has events and that is not registered.
    fn unregistered(&self) -> Option<&'static str>;

    fn map_entities(&mut self, mapper: &mut dyn EntityMapper);

    /// Gives `twin` these events in place of its own.
    fn copy_to(&self, twin: &mut Box<dyn AnyShelf>);
}

impl<E: Send + Sync + 'static> AnyShelf for Shelf<E> {
    fn prefetch(&self, ticket: Ticket) {
        prefetch_address(
            self.cells
                .as_ptr()
                .wrapping_add(ticket.cell as usize)
                .addr(),
        );
    }

    fn discard(&mut self, ticket: Ticket) {
        self.take(ticket);
    }

    fn clear(&mut self) {
        self.cells.clear();
        self.free.clear();
    }

    fn unregistered(&self) -> Option<&'static str> {
        (self.map_entities.is_none() && self.cells.len() > self.free.len()).then(type_name::<E>)
    }

    fn map_entities(&mut self, mapper: &mut dyn EntityMapper) {
        if let Some(map) = self.map_entities {
            (self.cells.iter_mut().flatten()).for_each(|event| map(event, mapper));
        }
    }

    fn copy_to(&self, twin: &mut Box<dyn AnyShelf>) {
        let Some(twin) = <dyn Any>::downcast_mut::<Self>(&mut **twin) else {
            *twin = Box::new(Self::EMPTY);
            return self.copy_to(twin);
        };
        twin.clear();
        // Without it there are no events, or a savepoint would have been refused.
        if let Some(clone) = self.clone {
            twin.clone = self.clone;
            (twin.cells).extend(self.cells.iter().map(|cell| cell.as_ref().map(clone)));
            twin.free.extend(&self.free);
        }
    }
}

/// The events of a savepoint.
#[derive(Default)]
pub(crate) struct Copies(Vec<Box<dyn AnyShelf>>);

#[derive(Default)]
pub(crate) struct Shelves {
    shelves: Vec<Box<dyn AnyShelf>>,
    by_type: HashMap<TypeId, u32>,
}

impl Shelves {
    pub(crate) fn of_type<E: Send + Sync + 'static>(&mut self) -> &mut Shelf<E> {
        let shelf = self.place_of::<E>();
        self.at(shelf)
    }

    /// `E` is the type of the ticket's event.
    pub(crate) fn holding<E: 'static>(&mut self, ticket: Ticket) -> &mut Shelf<E> {
        self.at(ticket.shelf)
    }

    /// The ticket's event, if it is of this type.
    #[cfg(feature = "serde")]
    pub(crate) fn get<E: 'static>(&self, ticket: Ticket) -> Option<&E> {
        let shelf: &dyn Any = &*self.shelves[ticket.shelf as usize];
        Some(shelf.downcast_ref::<Shelf<E>>()?.get(ticket))
    }

    pub(crate) fn put<E: Send + Sync + 'static>(&mut self, event: E) -> Ticket {
        let shelf = self.place_of::<E>();
        let cell = self.at(shelf).put(event);
        Ticket { shelf, cell }
    }

    pub(crate) fn discard(&mut self, ticket: Ticket) {
        self.shelves[ticket.shelf as usize].discard(ticket);
    }

    #[inline]
    pub(crate) fn prefetch(&self, ticket: Ticket) {
        self.shelves[ticket.shelf as usize].prefetch(ticket);
    }

    pub(crate) fn first_unregistered(&self) -> Option<&'static str> {
        self.shelves.iter().find_map(|shelf| shelf.unregistered())
    }

    pub(crate) fn map_entities(&mut self, mapper: &mut dyn EntityMapper) {
        (self.shelves.iter_mut()).for_each(|shelf| shelf.map_entities(mapper));
    }

    /// No type that has events is unregistered.
    pub(crate) fn copy_to(&self, Copies(copies): &mut Copies) {
        copies.resize_with(self.shelves.len(), || Box::new(Shelf::<()>::EMPTY));
        zip(&self.shelves, copies).for_each(|(shelf, copy)| shelf.copy_to(copy));
    }

    /// The copies are of these shelves, which have only been added to since.
    pub(crate) fn copy_from(&mut self, Copies(copies): &Copies) {
        let (older, newer) = self.shelves.split_at_mut(copies.len());
        zip(copies, older).for_each(|(copy, shelf)| copy.copy_to(shelf));
        newer.iter_mut().for_each(|shelf| shelf.clear());
    }

    fn place_of<E: Send + Sync + 'static>(&mut self) -> u32 {
        *self.by_type.entry(TypeId::of::<E>()).or_insert_with(|| {
            self.shelves.push(Box::new(Shelf::<E>::EMPTY));
            self.shelves.len() as u32 - 1
        })
    }

    fn at<E: 'static>(&mut self, shelf: u32) -> &mut Shelf<E> {
        let shelf: &mut dyn Any = &mut *self.shelves[shelf as usize];
        shelf.downcast_mut().expect("a shelf keeps its place")
    }
}
