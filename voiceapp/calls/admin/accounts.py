"""Django's own users and groups, in the theme."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from unfold import forms

from tools.admin.merging import MergingAdmin

admin.site.unregister([Group, User])


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, MergingAdmin):
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, MergingAdmin):
    pass
