//! Runs the engine on simulated time against a model server for each protocol, with network faults, reloads and a user
//! who clicks anything, and checks the [`invariants`]. `docs/testing.md` describes the environment variables.

#[cfg(feature = "acp")]
mod acp;
mod agent;
mod branching;
mod faults;
mod invariants;
mod log;
mod network;
mod rng;
mod script;
mod server;
mod user;
mod view;
mod world;

use std::{collections::BTreeMap, ops::Range, panic::catch_unwind};

use server::{AgUi, AiSdk, Asgard, OpenAi, Responses};
use world::{CreateServer, World};

const PROTOCOL_COUNT: u64 = 6;
const DEFAULT_SCHEDULE_COUNT: u64 = 1200;
/// Exemptions must stay rare, or the simulation would pass without checking anything.
const MIN_FULLY_CHECKED_PERCENT: usize = 75;

fn read_variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name}={value} is not an integer")))
}

fn select_seeds() -> Range<u64> {
    let first_seed = read_variable("SIMULATION_FIRST_SEED").unwrap_or(0);
    first_seed..first_seed + read_variable("SIMULATION_SCHEDULES").unwrap_or(DEFAULT_SCHEDULE_COUNT) / PROTOCOL_COUNT
}

fn simulate(create_server: CreateServer) {
    if let Some(seed) = read_variable("SIMULATION_SEED") {
        return drop(World::new(create_server, seed, true).run_schedule());
    }
    let seed_count = select_seeds().count();
    let mut failed_seeds = Vec::new();
    let mut turn_counts = BTreeMap::new();
    for seed in select_seeds() {
        match catch_unwind(|| World::new(create_server, seed, false).run_schedule()) {
            Ok(exemptions) => exemptions.into_iter().for_each(|key| *turn_counts.entry(key).or_insert(0) += 1),
            Err(_) => eprintln!("SIMULATION_SEED={}", failed_seeds.push_mut(seed)),
        }
    }
    let turn_count: usize = turn_counts.values().sum();
    let percent = 100 * turn_counts.remove(&None).unwrap_or(0) / turn_count.max(1);
    let exempt_counts: Vec<_> = turn_counts.iter().filter_map(|(key, count)| key.zip(Some(count))).collect();
    eprintln!("{seed_count} schedules, {turn_count} turns, {percent}% fully checked, exempt: {exempt_counts:?}");
    assert!(failed_seeds.is_empty(), "{} seeds fail: {failed_seeds:?}", failed_seeds.len());
    assert!(percent >= MIN_FULLY_CHECKED_PERCENT, "only {percent}% of the turns are fully checked");
}

#[test]
fn asgard_upholds_invariants() {
    simulate(|rng| Box::new(Asgard::new(rng.one_in(2))));
}

#[test]
fn ai_sdk_upholds_invariants() {
    simulate(|rng| Box::new(AiSdk::new(rng)));
}

#[test]
fn ag_ui_upholds_invariants() {
    simulate(|rng| Box::new(AgUi::new(rng.one_in(2), rng.one_in(3))));
}

#[test]
fn openai_upholds_invariants() {
    simulate(|_| Box::new(OpenAi));
}

#[test]
fn responses_upholds_invariants() {
    simulate(|_| Box::new(Responses));
}

#[cfg(feature = "acp")]
#[test]
fn acp_upholds_invariants() {
    if let Some(seed) = read_variable("SIMULATION_SEED") {
        return acp::run_schedule(seed, true);
    }
    let is_failure = |seed: &u64| catch_unwind(|| acp::run_schedule(*seed, false)).is_err();
    let failed_seeds: Vec<_> = select_seeds().filter(is_failure).collect();
    assert!(failed_seeds.is_empty(), "{} seeds fail: {failed_seeds:?}", failed_seeds.len());
}
