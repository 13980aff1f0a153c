//! Device authorization: a user signs the CLI in by approving its code in a browser.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A device's request for a personal token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Login)]
pub struct DeviceAuthorization {
    /// The name of the token to create.
    pub name: String,
    #[serde(default)]
    pub manage: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = StartedLogin)]
pub struct StartedDeviceAuthorization {
    /// The user code, which the user compares in the browser. It also identifies the authorization.
    pub code: String,
    /// The URL of the approval page.
    pub url: String,
    #[serde(flatten)]
    pub device_code: DeviceCode,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Claim)]
pub struct DeviceCode {
    /// The secret with which the device claims its token. Only the device knows it.
    pub secret: String,
}
