//! Types whose values prove that a permission check has passed. Their constructors run the check,
//! and are private to `auth`.

use std::{marker::PhantomData, ops::Deref, sync::Arc};

use skillshelf_api_types::AccountRole;
use skillshelf_db::SkillId;
use skillshelf_format::Name;

use super::{
    caller::Caller,
    context::{AuthContext, create_workspace_not_found_error},
    permission::{self, AccountPermission, ManageUsers, Permission, Save},
};
use crate::error::Result;

/// Proof that the caller has the permission `P` in their account.
pub struct AccountAccess<P> {
    caller: Caller,
    permission: PhantomData<P>,
}

impl<P: AccountPermission> AccountAccess<P> {
    pub(super) fn new(caller: Caller) -> Result<Self> {
        permission::check_account_permission::<P>(&caller)?;
        Ok(Self { caller, permission: PhantomData })
    }

    /// Returns a proof of the permission `Q` for the same caller, or fails.
    pub fn require<Q: AccountPermission>(&self) -> Result<AccountAccess<Q>> {
        AccountAccess::new(self.caller.clone())
    }
}

impl AccountAccess<ManageUsers> {
    /// Fails unless the caller may manage a user who has `target_role`, or assign that role.
    pub(crate) fn check_can_manage_role(&self, target_role: AccountRole) -> Result<()> {
        permission::check_can_manage_role(&self.caller, target_role)
    }
}

/// Proof that the caller has the permission `P` in a workspace.
pub struct Access<P> {
    context: Arc<AuthContext>,
    permission: PhantomData<P>,
}

impl<P: Permission> Access<P> {
    pub(super) fn new(context: Arc<AuthContext>) -> Result<Self> {
        permission::check_permission::<P>(&context)?;
        Ok(Self { context, permission: PhantomData })
    }
}

impl<P> Access<P> {
    /// Returns a proof of the permission `Q` in the same workspace, or fails.
    pub fn require<Q: Permission>(&self) -> Result<Access<Q>> {
        Access::new(Arc::clone(&self.context))
    }

    /// Returns a proof of the same permission on the skill `name`.
    pub fn to_skill(&self, name: Name) -> SkillAccess<P> {
        SkillAccess { access: self.clone(), name }
    }
}

/// Proof that the caller has the permission `P` on one skill name in a workspace.
pub struct SkillAccess<P> {
    access: Access<P>,
    name: Name,
}

impl<P> SkillAccess<P> {
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Returns the same permission on the whole workspace, unless it comes from a grant.
    pub fn to_workspace(&self) -> Option<&Access<P>> {
        self.grant.is_none().then_some(&self.access)
    }

    /// Returns the number of the first revision that the caller's grant shows, or 0 without a grant.
    pub(crate) fn get_first_granted_revision(&self) -> i64 {
        self.grant.as_ref().map_or(0, |grant| grant.first_visible_revision)
    }

    /// Fails if access comes from a grant on a skill other than `skill_id`. A grant does not extend
    /// to a different skill that later gets the same name.
    pub(crate) fn check_grant_covers(&self, skill_id: Option<SkillId>) -> Result<()> {
        match &self.grant {
            Some(grant) if skill_id != Some(grant.skill_id) => {
                Err(create_workspace_not_found_error())
            }
            _ => Ok(()),
        }
    }
}

impl AuthContext {
    pub fn can_save(&self) -> bool {
        permission::check_permission::<Save>(self).is_ok()
    }
}

impl<P> Clone for Access<P> {
    fn clone(&self) -> Self {
        Self { context: Arc::clone(&self.context), permission: PhantomData }
    }
}

impl<P> Deref for AccountAccess<P> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl<P> Deref for Access<P> {
    type Target = AuthContext;

    fn deref(&self) -> &AuthContext {
        &self.context
    }
}

impl<P> Deref for SkillAccess<P> {
    type Target = AuthContext;

    fn deref(&self) -> &AuthContext {
        &self.access
    }
}
