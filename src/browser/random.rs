//! Ids that nobody can guess.

/// 128 unguessable bits, in hexadecimal. `crypto.randomUUID` is missing on plain HTTP.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    let crypto = web_sys::window().and_then(|window| window.crypto().ok());
    let filled = crypto.and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes).ok());
    filled.expect("every browser that runs wasm has getRandomValues");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
