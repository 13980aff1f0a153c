//! Signs a terminal in, as in RFC 8628: the terminal shows a user code, a user approves that code
//! in a browser, and the terminal exchanges its secret device code for a token.

use jiff::{SignedDuration, Timestamp};
use rand::seq::IndexedRandom;
use skillshelf_api_types::{AccessLevel, CreatedToken, DeviceAuthorization, ErrorCode};
use skillshelf_format::sanitize_line;

use super::{queries, service::TokenService};
use crate::{
    auth::{
        AccountAccess, NewCredential, Scope, Secret, begin_with_credential_check,
        permission::{ManageSelf, ReadAccount},
    },
    error::{Error, Result},
    events::Event,
    label::validate_label,
};

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// Starting an authorization needs no credential, so their number must be limited.
const MAX_PENDING_COUNT: i64 = 1000;
/// The letters of a user code. Vowels are excluded, so that a code never spells a word.
const USER_CODE_ALPHABET: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";

impl TokenService {
    /// Stores `request`, and returns its user code and its device code.
    pub async fn start_device_authorization(
        &self,
        request: &DeviceAuthorization,
    ) -> Result<(String, Secret)> {
        let name = validate_label("token's name", &request.name)?.to_owned();
        let request = DeviceAuthorization { name, manage: request.manage };
        let user_code = generate_user_code();
        let device_code = Secret::generate("ssd");
        let now = Timestamp::now();

        queries::delete_expired_authorizations(now).execute(&self.database).await?;
        let insert = queries::insert_authorization(
            &user_code,
            device_code.hash(),
            &request,
            now + LIFETIME,
            MAX_PENDING_COUNT,
        );
        if insert.execute(&self.database).await? == 0 {
            let detail = format!(
                "{MAX_PENDING_COUNT} logins are waiting, which is the limit. Try again later, or log in with a token."
            );
            let retry_after = LIFETIME.unsigned_abs();
            return Err(Error::rate_limited(ErrorCode::TooManyLogins, retry_after, detail));
        }
        Ok((user_code, device_code))
    }

    /// Returns the pending authorization that has `user_code`.
    pub async fn get_device_authorization(
        &self,
        _access: &AccountAccess<ReadAccount>,
        user_code: &str,
    ) -> Result<DeviceAuthorization> {
        let query = queries::select_pending_authorization(&normalize_user_code(user_code));
        query.fetch_optional(&self.database).await?.ok_or_else(create_not_found_error)
    }

    /// Lets the terminal that shows `user_code` get a token for the caller.
    pub async fn approve_device_authorization(
        &self,
        access: &AccountAccess<ManageSelf>,
        user_code: &str,
    ) -> Result<()> {
        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        let name = queries::approve_authorization(&normalize_user_code(user_code), access.user_id)
            .fetch_optional(&mut transaction)
            .await?
            .ok_or_else(create_not_found_error)?;
        let event = Event::PersonalTokenCreated { name };
        access.record_account_event(&mut transaction, &event).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn deny_device_authorization(
        &self,
        _access: &AccountAccess<ManageSelf>,
        user_code: &str,
    ) -> Result<()> {
        let delete = queries::delete_pending_authorization(&normalize_user_code(user_code));
        if delete.execute(&self.database).await? == 0 {
            return Err(create_not_found_error());
        }
        Ok(())
    }

    /// Exchanges `device_code` for a token, once. Returns `None` while approval is pending.
    pub async fn exchange_device_code(&self, device_code: &Secret) -> Result<Option<CreatedToken>> {
        let approver = queries::select_approver(device_code.hash()).fetch_optional(&self.database);
        let Some(user_id) = approver.await?.ok_or_else(create_not_found_error)? else {
            return Ok(None);
        };

        let mut transaction = self.database.begin().await?;
        let request = queries::delete_authorization(device_code.hash())
            .fetch_optional(&mut transaction)
            .await?
            .ok_or_else(create_not_found_error)?;
        let scope = Scope::new(AccessLevel::Write, request.manage);
        let credential = NewCredential::personal(user_id, &request.name, scope);
        let (id, secret) = credential.insert(&mut transaction).await?;
        transaction.commit().await?;
        Ok(Some(CreatedToken { id: id.to_string(), token: secret.expose().to_owned() }))
    }
}

/// Returns a code such as `BCDF-GHJK`.
fn generate_user_code() -> String {
    let generate_group = || -> String {
        USER_CODE_ALPHABET.sample(&mut rand::rng(), 4).map(|&letter| char::from(letter)).collect()
    };
    format!("{}-{}", generate_group(), generate_group())
}

fn normalize_user_code(user_code: &str) -> String {
    sanitize_line(user_code).to_uppercase()
}

fn create_not_found_error() -> Error {
    Error::not_found(
        "This login has expired, or has been answered already. Run `skillshelf login` again.",
    )
}
