//! `use_chat`, `Chatbot` and its parts.

pub mod approval;
mod avatar;
mod button;
pub mod chatbot;
pub mod composer;
pub mod content;
pub mod content_parts;
mod context;
mod copy_button;
mod disclosure;
mod focus_restore;
pub mod header;
mod icon;
mod incremental_render;
mod keys;
mod link;
mod markdown;
pub mod message;
mod minify;
mod pages;
mod remote_media;
mod render_props;
pub mod root;
pub mod stylesheet;
pub mod thread;
pub mod tools;
pub mod use_chat;
