use std::{any::Any, cell::RefCell, fmt, rc::Rc};

/// Keeps a value that is expensive to compute from its owner, for as long as any clone of the owner lives.
/// Clones diverge, so the caller must check that it still applies.
#[derive(Clone, Default)]
pub struct Memo(Rc<RefCell<Option<Rc<dyn Any>>>>);

impl Memo {
    pub fn get<T: 'static>(&self) -> Option<Rc<T>> {
        self.0.borrow().clone()?.downcast().ok()
    }

    pub fn set<T: 'static>(&self, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.0.replace(Some(value.clone()));
        value
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Memo")
    }
}
