//! Media at an address that a model or a tool supplied.
//!
//! Loading an address tells its host whatever the address holds, so that waits for the owner's or the reader's leave.

use yew::prelude::*;

use super::{
    context::{use_locale, use_settings},
    icon::icon,
};
use crate::{
    browser::{focus::focus, url},
    model::IString,
    presentation::{file::MediaKind, link::is_local_media},
};

const PICTURE: &str = "M6 5h12a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM4 16l5-5 5 5M12.5 14.5l3-2.5 4.5 4M15.5 9h.01";
const PLAY: &str = "M8 5.5v13l10.5-6.5z";

#[derive(Properties, PartialEq)]
pub struct RemoteMediaProps {
    pub url: IString,
    /// Describes it.
    #[prop_or_default]
    pub alt: IString,
    #[prop_or_default]
    pub kind: MediaKind,
}

#[derive(Clone, PartialEq)]
enum Stage {
    /// Waits for leave to ask this host.
    Blocked(IString),
    Allowed,
    /// The reader asked for it, with a button that is now gone.
    Requested,
    Failed,
}

/// The media if its host is allowed, else a button that names the host and loads it.
#[component]
pub fn RemoteMedia(RemoteMediaProps { url, alt, kind }: &RemoteMediaProps) -> Html {
    let locale = use_locale();
    let hosts = use_settings().allowed_image_hosts.clone();
    let element = use_node_ref();
    // Leave is given for one address, and does not pass to the next that this component is handed.
    let state = use_state(|| None::<(IString, Stage)>);
    let stage = state.as_ref().filter(|(known, _)| known == url).map(|(_, stage)| stage.clone());
    let enter = {
        let (state, url) = (state.setter(), url.clone());
        Callback::from(move |stage| state.set(Some((url.clone(), stage))))
    };
    use_effect_with((url.clone(), hosts), {
        let enter = enter.clone();
        move |(url, hosts)| enter.emit(first_stage(url, hosts))
    });
    use_effect_with(stage == Some(Stage::Requested), {
        let element = element.clone();
        move |&is_requested| element.get().filter(|_| is_requested).iter().for_each(focus)
    });

    let (tag, symbol, offer) = match kind {
        MediaKind::Image => ("img", PICTURE, "media-load-image"),
        MediaKind::Video => ("video", PLAY, "media-load-video"),
        MediaKind::Audio => ("audio", PLAY, "media-load-audio"),
    };
    let placeholder = |note: IString| {
        html! { <>{ icon(symbol) }<span><span>{ alt }</span>{ " " }<small>{ note }</small></span></> }
    };
    let onerror = enter.reform(|_: Event| Stage::Failed);
    match stage {
        None => html! { <span class="ycb-media-placeholder">{ placeholder(IString::default()) }</span> },
        Some(Stage::Failed) => {
            html! { <span class="ycb-media-placeholder">{ placeholder(locale.text("media-failed")) }</span> }
        }
        Some(Stage::Blocked(host)) => html! {
            <button type="button" class="ycb-media-placeholder" title={url} onclick={enter.reform(request)}>
                { placeholder(locale.format(offer, &[("host", host.as_str().into())])) }
            </button>
        },
        Some(_) if *kind == MediaKind::Image => html! {
            <img ref={element} class="ycb-media" referrerpolicy="no-referrer" loading="lazy" tabindex="-1"
                 src={url} {alt} {onerror} />
        },
        Some(_) => html! {
            <@{tag} ref={element} class="ycb-media" controls=true preload="metadata" src={url}
                    aria-label={(!alt.is_empty()).then(|| alt.clone())} {onerror} />
        },
    }
}

fn first_stage(url: &str, allowed_hosts: &[IString]) -> Stage {
    if is_local_media(url) {
        return Stage::Allowed;
    }
    match url::host_of(url) {
        Some(host) if url::is_allowed_host(&host, allowed_hosts) => Stage::Allowed,
        Some(host) => Stage::Blocked(host),
        None => Stage::Failed,
    }
}

fn request(click: MouseEvent) -> Stage {
    // An image may be the label of a link, which this click must not follow.
    click.prevent_default();
    Stage::Requested
}
