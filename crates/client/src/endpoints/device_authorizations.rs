//! The device authorization flow of `skillshelf login`.

use skillshelf_api_types::{
    CreatedToken, DeviceAuthorization, DeviceCode, StartedDeviceAuthorization,
};

use crate::{Call, Client, Transport, urls::api_url};

impl<T: Transport> Client<T> {
    /// Requests a personal token, which a user then approves in a browser.
    pub fn start_device_authorization(
        &self,
        request: &DeviceAuthorization,
    ) -> Call<T, StartedDeviceAuthorization> {
        self.post(api_url(&["logins"]), request)
    }

    /// Returns the pending request that `user_code` identifies.
    pub fn get_device_authorization(&self, user_code: &str) -> Call<T, DeviceAuthorization> {
        self.get(api_url(&["logins", user_code]))
    }

    /// Approves the request `user_code`, whose token then acts as the current user.
    pub fn approve_device_authorization(&self, user_code: &str) -> Call<T, ()> {
        self.put(api_url(&["logins", user_code]), &())
    }

    /// Denies the request `user_code`.
    pub fn deny_device_authorization(&self, user_code: &str) -> Call<T, ()> {
        self.delete(api_url(&["logins", user_code]))
    }

    /// Returns the token for `device_code`, or `None` until a user has approved the request.
    pub fn claim_device_token(&self, device_code: &DeviceCode) -> Call<T, Option<CreatedToken>> {
        self.post(api_url(&["logins", "claim"]), device_code)
    }
}
