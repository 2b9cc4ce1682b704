//! Every feature of the widget beside its source, built on the public API alone.

mod agent;
mod language;
mod scenarios;
mod site;

fn main() {
    yew::Renderer::<site::Site>::new().render();
}
