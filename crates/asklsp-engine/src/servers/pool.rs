//! The running servers of a workspace: at most one for each row and root.

use std::{path::PathBuf, sync::Arc};

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::{ServerStatus, plan::Plan, status::Events, supervisor::Slot};
use crate::{config::Settings, files::Files};

#[derive(Default)]
pub(crate) struct Pool {
    slots: Mutex<Vec<Arc<Slot>>>,
    pub events: Arc<Events>,
}

impl Pool {
    /// The slot that runs `plan`, made if there is none or the one there is out of date.
    pub fn slot(&self, plan: Arc<Plan>, files: &Arc<Files>, settings: &Settings) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        for slot in slots.iter().filter(|it| it.is(&plan.row.name, &plan.root)) {
            if slot.plan.fingerprint != plan.fingerprint || !Arc::ptr_eq(&slot.files, files) {
                slot.retire();
            } else if !slot.is_retired() {
                slot.touch(settings.idle_timeout);
                return slot.clone();
            }
        }
        slots.retain(|slot| !slot.is_over());
        let mut running: Vec<_> = slots.iter().filter(|slot| !slot.is_retired()).collect();
        running.sort_by_key(|slot| (slot.is_in_use(), slot.last_used()));
        let excess = (running.len() + 1).saturating_sub(settings.max_servers);
        running.into_iter().take(excess).for_each(|slot| slot.retire());
        let slot = Slot::start(plan, files.clone(), settings.idle_timeout, self.events.clone());
        slots.push(slot.clone());
        slot
    }

    fn live(&self) -> Vec<Arc<Slot>> {
        self.slots.lock().iter().filter(|slot| !slot.is_retired()).cloned().collect()
    }

    pub fn last_root(&self, name: &str, files: &Arc<Files>) -> Option<PathBuf> {
        let live = self.live().into_iter();
        let named = live.filter(|it| it.plan.row.name == name && Arc::ptr_eq(&it.files, files));
        named.max_by_key(|slot| slot.last_used()).map(|slot| slot.plan.root.clone())
    }

    /// What the server that was last asked is doing.
    pub fn activity(&self) -> Option<String> {
        self.live().into_iter().max_by_key(|slot| slot.last_used()).map(|slot| slot.activity())
    }

    pub fn statuses(&self) -> Vec<ServerStatus> {
        self.live().iter().map(|slot| slot.status()).collect()
    }

    /// Stops every server, and waits until they are gone.
    pub async fn stop(&self) {
        let slots = self.slots.lock().clone();
        join_all(slots.iter().map(|slot| slot.stop())).await;
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.slots.get_mut().iter().for_each(|slot| slot.retire());
    }
}
