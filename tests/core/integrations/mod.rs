//! Tests of the integrations with other plugins.

mod plugin_code;
