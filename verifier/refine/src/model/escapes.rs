//! Which local objects a callee can reach, as a run goes on.

use super::{Backend, World};
use lockstep_bits::Word;
use std::rc::Rc;

/// For each tracked object, whether it has escaped.
pub(crate) type Escaped<W> = Rc<[W]>;

#[derive(Clone)]
pub(crate) struct Escapes<W> {
    pub escaped: Escaped<W>,
    /// Pointers in objects that may not have escaped. They escape when a callee can read that object.
    held: Vec<Held<W>>,
}

#[derive(Clone, PartialEq)]
struct Held<W> {
    when: W,
    container: W,
    pointee: W,
}

/// Some of the objects that are not private to the function.
#[derive(Clone, PartialEq)]
pub(crate) struct Region<W> {
    /// If it has all that have escaped.
    pub escaped: Option<Escaped<W>>,
    pub objects: Vec<W>,
}

impl<W: Word> Region<W> {
    pub fn nothing() -> Self {
        Self { escaped: None, objects: Vec::new() }
    }

    pub fn everything<B: Backend<Word = W>>(world: &World<'_, B>) -> Self {
        Self { escaped: Some(world.tracked.iter().map(|_| world.truth(true)).collect()), objects: Vec::new() }
    }

    pub fn contains<B: Backend<Word = W>>(&self, world: &World<'_, B>, object: &W) -> W {
        let is_shared = world.is_shared(object);
        if is_shared.is_false() {
            return is_shared;
        }
        let has_escaped = self.escaped.as_ref().map_or(world.truth(false), |escaped| {
            let hidden = world.tracked.iter().zip(&**escaped).filter(|(_, escaped)| !escaped.is_true());
            world.any(hidden.map(|(&number, escaped)| object.equals(&world.object(number)).and(&escaped.not()))).not()
        });
        if has_escaped.is_true() {
            return is_shared;
        }
        is_shared.and(&has_escaped.or_any(self.objects.iter().map(|listed| listed.equals(object))))
    }
}

impl<W: Word> Escapes<W> {
    pub fn new<B: Backend<Word = W>>(world: &World<'_, B>, has_escaped: bool) -> Self {
        Self { escaped: world.tracked.iter().map(|_| world.truth(has_escaped)).collect(), held: Vec::new() }
    }

    pub fn merge(condition: &W, then: &Self, otherwise: &Self) -> Self {
        let mut held = then.held.clone();
        held.extend(otherwise.held.iter().filter(|it| !then.held.contains(it)).cloned());
        Self { escaped: then.escaped.iter().zip(&*otherwise.escaped).map(|(a, b)| condition.ite(a, b)).collect(), held }
    }

    pub fn region(&self) -> Region<W> {
        Region { escaped: Some(self.escaped.clone()), objects: Vec::new() }
    }

    fn may_be_hidden<B: Backend<Word = W>>(&self, world: &World<'_, B>, object: &W) -> bool {
        let mut tracked = world.tracked.iter().zip(&*self.escaped);
        tracked.any(|(&number, escaped)| !escaped.is_true() && !object.equals(&world.object(number)).is_false())
    }

    pub fn release<B: Backend<Word = W>>(&mut self, world: &World<'_, B>, when: &W, object: &W) {
        if !when.is_false() && self.may_be_hidden(world, object) {
            let now = |(&number, before): (&u64, &W)| before.or(&when.and(&object.equals(&world.object(number))));
            self.escaped = world.tracked.iter().zip(&*self.escaped).map(now).collect();
        }
    }

    /// A pointer to `pointee` is written to `container`, on the path `when`.
    pub fn store<B: Backend<Word = W>>(&mut self, world: &World<'_, B>, when: &W, container: &W, pointee: &W) {
        if !self.may_be_hidden(world, pointee) {
            return;
        }
        let held = Held { when: when.clone(), container: container.clone(), pointee: pointee.clone() };
        if self.region().contains(world, container).is_true() {
            self.release(world, &world.truth(true), pointee);
        } else if !self.held.contains(&held) {
            self.held.push(held);
        }
    }

    /// Some of the contents of `from` are copied to `to`.
    pub fn copy<B: Backend<Word = W>>(&mut self, world: &World<'_, B>, when: &W, to: &W, from: &W) {
        for held in self.held.clone() {
            let is_copied = when.and(&held.when).and(&held.container.equals(from));
            if !is_copied.is_false() {
                self.store(world, &is_copied, to, &held.pointee);
            }
        }
    }

    /// Someone else can now read what has escaped, and the objects in `passed`.
    pub fn look_into<B: Backend<Word = W>>(&mut self, world: &World<'_, B>, passed: &[W]) {
        let links = self.held.iter().filter(|held| self.may_be_hidden(world, &held.container)).count();
        for _ in 0..=links.min(world.tracked.len()) {
            let seen = Region { objects: passed.to_vec(), ..self.region() };
            for held in self.held.clone() {
                self.release(world, &held.when.and(&seen.contains(world, &held.container)), &held.pointee);
            }
            if seen.escaped.as_ref() == Some(&self.escaped) {
                break;
            }
        }
    }
}
