//! Runs storage machines in two tabs under seeded schedules of crashes, reloads, full storage and slow stores.
//!
//! Each message and file is named by a unique token. The invariants compare what the user did with what the store
//! holds and what the chats are given, and read no state of a machine.

pub(super) mod fakes;
mod invariants;
mod page;
mod world;

use world::{Scenario, World};

use super::Area;

const STEP_COUNT: usize = 150;

/// `STORAGE_SEEDS=5000..6000 cargo test storage::simulation` runs other schedules.
fn run_schedules(scenario: Scenario) {
    let range = std::env::var("STORAGE_SEEDS").unwrap_or_else(|_| "0..150".into());
    let (start, end) = range.split_once("..").expect("STORAGE_SEEDS is START..END");
    let mut required_count = 0;
    for seed in start.parse().unwrap()..end.parse().unwrap() {
        let mut world = World::new(seed, scenario);
        (0..STEP_COUNT).for_each(|_| world.step());
        required_count += world.finish();
    }
    assert!(required_count > 0, "no schedule stored a message");
}

#[test]
fn two_tabs_share_a_local_conversation() {
    run_schedules(Scenario { area: Area::Local, tab_count: 2, fills_web_storage: false });
}

#[test]
fn one_tab_keeps_its_session() {
    run_schedules(Scenario { area: Area::Session, tab_count: 1, fills_web_storage: false });
}

#[test]
fn duplicated_tabs_share_a_session() {
    run_schedules(Scenario { area: Area::Session, tab_count: 2, fills_web_storage: false });
}

#[test]
fn full_web_storage_corrupts_nothing() {
    run_schedules(Scenario { area: Area::Local, tab_count: 2, fills_web_storage: true });
}
