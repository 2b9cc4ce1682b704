//! Encrypts a session's records with a key that only the tab's `sessionStorage` holds, so closing the tab leaves
//! nothing readable. `SubtleCrypto` is missing on plain HTTP, and is asynchronous, which `pagehide` cannot await.

use base64::{Engine, engine::general_purpose::STANDARD};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};

use super::Environment;

/// Begins every encrypted value. No JSON begins with it.
pub const CIPHERTEXT_PREFIX: &str = "~";
const NONCE_LENGTH: usize = 12;
const TAG_LENGTH: usize = 16;

/// ChaCha20-Poly1305. A value is `CIPHERTEXT_PREFIX`, then the base64 of the ciphertext, the tag and the nonce.
#[derive(Clone)]
pub struct Cipher(ChaCha20Poly1305);

impl Cipher {
    /// `None` unless `key` has 32 bytes, as a result of `Environment::generate_id` does.
    pub fn new(key: &str) -> Option<Self> {
        ChaCha20Poly1305::new_from_slice(key.as_bytes()).ok().map(Self)
    }

    pub fn encrypt(&self, env: &dyn Environment, plaintext: &str) -> String {
        let random =
            u128::from_str_radix(&env.generate_id(), 16).expect("`generate_id` returns 128 bits in hexadecimal");
        let [nonce @ .., _, _, _, _] = random.to_le_bytes();
        self.encrypt_with_nonce(plaintext, nonce)
    }

    fn encrypt_with_nonce(&self, plaintext: &str, nonce: [u8; NONCE_LENGTH]) -> String {
        let mut bytes = Vec::with_capacity(plaintext.len() + TAG_LENGTH + NONCE_LENGTH);
        bytes.extend_from_slice(plaintext.as_bytes());
        self.0.encrypt_in_place(&nonce.into(), &[], &mut bytes).expect("`plaintext` is under the limit of 256 GiB");
        bytes.extend_from_slice(&nonce);
        let mut value = String::with_capacity(CIPHERTEXT_PREFIX.len() + bytes.len().div_ceil(3) * 4);
        value.push_str(CIPHERTEXT_PREFIX);
        STANDARD.encode_string(bytes, &mut value);
        value
    }

    /// `None` if `value` is corrupt or was encrypted with another key.
    pub fn decrypt(&self, value: &str) -> Option<String> {
        let mut bytes = STANDARD.decode(value.strip_prefix(CIPHERTEXT_PREFIX)?).ok()?;
        let nonce = *bytes.last_chunk::<NONCE_LENGTH>()?;
        bytes.truncate(bytes.len() - NONCE_LENGTH);
        self.0.decrypt_in_place(&nonce.into(), &[], &mut bytes).ok()?;
        String::from_utf8(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decrypt_requires_the_key_and_an_intact_value() {
        let [cipher, other_cipher] = ["a", "b"].map(|digit| Cipher::new(&digit.repeat(32)).unwrap());
        let value = cipher.encrypt_with_nonce("晴れ, plum", [7; NONCE_LENGTH]);
        assert_eq!(cipher.decrypt(&value).as_deref(), Some("晴れ, plum"));
        assert_eq!(other_cipher.decrypt(&value), None);
        for length in 0..value.len() {
            assert_eq!(cipher.decrypt(&value[..length]), None, "{length}");
        }
    }
}
