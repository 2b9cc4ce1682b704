//! Values whose code is in a chunk of the wasm module, which loads on first use.
//!
//! Only the release build of the iframe page is split, by `scripts/split.js`. In any other build, a [`Lazy`] is its value.

#[cfg(split)]
use std::{cell::RefCell, sync::OnceLock};

#[cfg(split)]
use futures::{FutureExt, future::LocalBoxFuture};

/// A chunk could not be downloaded. `static/chunks/load.js` has already retried, and logged the cause.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the chunk `{0}` could not be loaded")]
pub struct ChunkError(pub &'static str);

/// Builds a [`Lazy`] for a `static`. What only `$value` refers to moves into the chunk `$chunk`, so a function pointer
/// takes its code along. Keep the other references to that code inside the chunk.
macro_rules! lazy {
    ($chunk:ident, $type:ty, $value:expr) => {
        cfg_select! {
            split => {{
                #[wasm_split_helpers::wasm_split($chunk, fallible)]
                fn read_value() -> Result<$type, wasm_split_helpers::SplitLoaderError> {
                    Ok($value)
                }
                $crate::lazy::Lazy::new(stringify!($chunk), || Box::pin(async { read_value().await.ok() }))
            }}
            _ => $crate::lazy::Lazy::<$type>::new($value),
        }
    };
}
pub(crate) use lazy;

/// Evaluates `$body` with the chunk `$chunk`, or returns `None` if that has not loaded. Each parameter takes the
/// variable of the same name.
macro_rules! if_loaded {
    ($chunk:ident, |$($name:ident: $type:ty),*| $(-> $result:ty)? $body:block) => {{
        type Function = fn($($type),*) $(-> $result)?;
        static FUNCTION: $crate::lazy::Lazy<Function> = $crate::lazy::lazy!($chunk, Function, |$($name),*| $body);
        FUNCTION.get().map(|function| function($($name),*))
    }};
}
pub(crate) use if_loaded;

#[cfg(not(split))]
pub struct Lazy<T>(T);

#[cfg(not(split))]
impl<T: Copy> Lazy<T> {
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    pub fn get(&self) -> Option<T> {
        Some(self.0)
    }

    pub async fn load(&self) -> Result<T, ChunkError> {
        Ok(self.0)
    }
}

#[cfg(split)]
thread_local! {
    static LOADED_CHUNKS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

#[cfg(split)]
pub struct Lazy<T> {
    chunk: &'static str,
    value: OnceLock<T>,
    read_value: fn() -> LocalBoxFuture<'static, Option<T>>,
}

#[cfg(split)]
impl<T: Copy> Lazy<T> {
    pub const fn new(chunk: &'static str, read_value: fn() -> LocalBoxFuture<'static, Option<T>>) -> Self {
        Self { chunk, value: OnceLock::new(), read_value }
    }

    /// The value, once any `Lazy` of the same chunk has loaded. It starts no download.
    pub fn get(&self) -> Option<T> {
        if self.value.get().is_none() && LOADED_CHUNKS.with_borrow(|chunks| chunks.contains(&self.chunk)) {
            // The first poll calls the loader, which calls back at once for a chunk that it has.
            let mut read = (self.read_value)();
            _ = self.value.set((&mut read).now_or_never().or_else(|| read.now_or_never())??);
        }
        self.value.get().copied()
    }

    /// Downloads the chunk if necessary. After an error, the next call tries again.
    pub async fn load(&self) -> Result<T, ChunkError> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = (self.read_value)().await.ok_or(ChunkError(self.chunk))?;
        LOADED_CHUNKS.with_borrow_mut(|chunks| chunks.push(self.chunk));
        Ok(*self.value.get_or_init(|| value))
    }
}
