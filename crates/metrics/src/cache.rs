//! Work that metrics share, done on first use.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use crate::Error;

type Slot<T> = OnceLock<Result<Arc<T>, Error>>;

/// At most one value of each type, or the reason why there is none. Threads can share it.
#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Cache {
    /// The value of this type, which the first caller prepares while any others wait.
    pub fn get<T: Any + Send + Sync>(
        &self,
        prepare: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        let slot = (self.0.lock().expect("no holder panics"))
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Arc::new(Slot::<T>::new()))
            .clone();
        let slot: &Slot<T> = slot.downcast_ref().expect("the key is the type");
        slot.get_or_init(|| prepare().map(Arc::new)).clone()
    }
}
