use secrecy::{ExposeSecret, SecretString};
use skillshelf_format::Digest;

/// A token, a session secret or the code in a one-time link. Its `Debug` output is redacted.
#[derive(Clone, Debug)]
pub struct Secret(SecretString);

impl Secret {
    /// Generates a secret that starts with `prefix`, which identifies its kind to secret scanners.
    pub(crate) fn generate(prefix: &str) -> Self {
        let random_bytes: [u8; 24] = rand::random();
        Self(format!("{prefix}_{}", hex::encode(random_bytes)).into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// Returns the hash that is stored. A fast hash is sufficient, since the secret is random.
    pub fn hash(&self) -> Digest {
        Digest::sha256(self.expose().as_bytes())
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}
