//! The list of slash commands above the text field. The focus stays in the field, which points at the active option.

use std::{
    rc::Rc,
    sync::atomic::{AtomicU32, Ordering},
};

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::{
    browser::Chat,
    model::{AgentCommand, IString},
    presentation::i18n::Locale,
    ui::{keys::is_for_input_method, use_chat::use_selector},
};

/// Makes the element ids of the widgets on one page distinct.
static MENU_COUNT: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, PartialEq)]
struct Search {
    /// The draft after its slash.
    query: IString,
    active_index: usize,
}

#[derive(Clone)]
pub struct CommandMenu {
    chat: Chat,
    id: IString,
    list: NodeRef,
    has_commands: bool,
    search: UseStateHandle<Option<Search>>,
    /// Empty while the menu is closed.
    matches: Rc<[AgentCommand]>,
}

/// A keystroke causes a render only while the draft starts with a slash. A new `draft_revision` closes the menu.
#[hook]
pub fn use_command_menu(chat: &Chat, draft_revision: u64) -> CommandMenu {
    let commands = use_selector(Some(chat), |state| state.commands.clone());
    let (search, list) = (use_state_eq(|| None::<Search>), use_node_ref());
    let id = use_memo((), |()| IString::from(format!("ycb-commands-{}", MENU_COUNT.fetch_add(1, Ordering::Relaxed))));
    let setter = search.setter();
    use_effect_with(draft_revision, move |_| setter.set(None));
    use_effect_with((list.clone(), (*search).clone()), |(list, _)| scroll_to_active_option(list).unwrap_or_default());
    let matches = search.as_ref().map(|search| find_matches(commands.as_slice(), &search.query)).unwrap_or_default();
    CommandMenu {
        chat: chat.clone(),
        id: (*id).clone(),
        list,
        has_commands: !commands.is_empty(),
        search,
        matches: matches.into(),
    }
}

impl CommandMenu {
    pub fn handle_input(&self, draft: &str) {
        // A Japanese or Chinese input method types a full-width slash.
        let query = draft.strip_prefix(['/', '／']).filter(|query| self.has_commands && !query.contains('\n'));
        self.search.set(query.map(|query| Search { query: query.to_owned().into(), active_index: 0 }));
    }

    /// Returns whether the menu has consumed the key.
    pub fn handle_keydown(&self, event: &KeyboardEvent) -> bool {
        let (Some(search), Some(active_index)) = (self.search.as_ref(), self.active_index()) else { return false };
        if is_for_input_method(event) {
            return false;
        }
        let (command, count) = (&self.matches[active_index], self.matches.len());
        let activate = |index| self.search.set(Some(Search { active_index: index % count, ..search.clone() }));
        match event.key().as_str() {
            // Shift+Tab must not focus the list, which is about to be removed.
            "Enter" | "Tab" if event.shift_key() => {
                self.close();
                return false;
            }
            "ArrowDown" => activate(active_index + 1),
            "ArrowUp" => activate(active_index + count - 1),
            "Enter" if self.chat.draft().strip_prefix('/') == Some(&command.name) => {
                self.close();
                return false;
            }
            "Enter" | "Tab" => self.complete(command),
            "Escape" => self.close(),
            _ => return false,
        }
        event.prevent_default();
        event.stop_propagation();
        true
    }

    /// For the field's `onblur`.
    pub fn create_close_callback(&self) -> Callback<FocusEvent> {
        let setter = self.search.setter();
        Callback::from(move |_| setter.set(None))
    }

    fn close(&self) {
        self.search.set(None);
    }

    /// For the field's `aria-controls`.
    pub fn list_id(&self) -> Option<IString> {
        self.active_index().map(|_| self.id.clone())
    }

    /// For the field's `aria-activedescendant`.
    pub fn active_option_id(&self) -> Option<String> {
        self.active_index().map(|index| self.format_option_id(index))
    }

    pub fn render(&self, locale: &Locale) -> Html {
        let Some(active_index) = self.active_index() else { return Html::default() };
        let render_option = |(index, command): (usize, &AgentCommand)| {
            let (menu, selected) = (self.clone(), command.clone());
            html! {
                <div id={self.format_option_id(index)} class="ycb-slash-command" role="option" data-name={&command.name}
                    aria-selected={(index == active_index).to_string()} onclick={move |_| menu.complete(&selected)}>
                    <span class="ycb-slash-name">{ "/" }{ &command.name }</span>
                    if let Some(hint) = &command.hint {
                        <span class="ycb-slash-hint">{ hint }</span>
                    }
                    <span class="ycb-slash-description" dir="auto">{ &command.description }</span>
                </div>
            }
        };
        html! {
            <div ref={&self.list} id={&self.id} class="ycb-command-menu" data-part="command-menu" role="listbox" tabindex="0"
                aria-label={locale.text("commands")} onmousedown={|event: MouseEvent| event.prevent_default()}>
                { for self.matches.iter().enumerate().map(render_option) }
            </div>
        }
    }

    /// `None` while the menu is closed.
    fn active_index(&self) -> Option<usize> {
        Some(self.search.as_ref()?.active_index.min(self.matches.len().checked_sub(1)?))
    }

    fn format_option_id(&self, index: usize) -> String {
        format!("{}-{index}", self.id)
    }

    fn complete(&self, command: &AgentCommand) {
        self.close();
        self.chat.set_draft(format!("/{} ", command.name));
    }
}

/// The commands whose name contains `query`, in any case. An exact match comes first, then those that start with it.
fn find_matches(commands: &[AgentCommand], query: &str) -> Vec<AgentCommand> {
    let query = query.to_ascii_lowercase();
    let mut ranks: [Vec<AgentCommand>; 3] = Default::default();
    for command in commands {
        let name = command.name.to_ascii_lowercase();
        if let Some(offset) = name.find(&query) {
            ranks[usize::from(name != query) + usize::from(offset > 0)].push(command.clone());
        }
    }
    ranks.concat()
}

/// `scrollIntoView` would also scroll the page around the widget.
fn scroll_to_active_option(list: &NodeRef) -> Option<()> {
    let list = list.cast::<Element>()?;
    let option: HtmlElement = list.query_selector("[aria-selected=true]").ok()??.unchecked_into();
    let (top, bottom) = (option.offset_top(), option.offset_top() + option.offset_height());
    list.set_scroll_top(list.scroll_top().max(bottom - list.client_height()).min(top));
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_are_ranked_exact_then_prefix_then_substring() {
        let commands = ["code-review", "review-branch", "init", "review"]
            .map(|name| AgentCommand { name: name.into(), ..AgentCommand::default() });
        let list_names = |query| find_matches(&commands, query).into_iter().map(|it| it.name).collect::<Vec<_>>();
        assert_eq!(list_names("Review"), ["review", "review-branch", "code-review"]);
        assert_eq!(list_names("").len(), 4);
        assert!(list_names("review my code").is_empty());
    }
}
