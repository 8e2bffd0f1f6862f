//! The options that the driver acts on by itself.

use std::time::Duration;

use postgres::Config;
use postgres::config::ChannelBinding;

use super::PATIENCE;
use super::options::Options;
use crate::Error;

pub(super) fn config(options: &Options) -> Result<Config, Error> {
    refuse_what_it_lacks(options)?;
    let mut config = Config::new();
    set_login(&mut config, options)?;
    set_keepalives(&mut config, options)?;
    Ok(config)
}

fn refuse_what_it_lacks(options: &Options) -> Result<(), Error> {
    options.only("client_encoding", &["UTF8", "UTF-8", "unicode", "auto"])?;
    options.only("gssdelegation", &["0"])?;
    options.only("gssencmode", &["disable", "prefer"])?;
    options.only("max_protocol_version", &["3.0", "3.2", "latest"])?;
    options.only("min_protocol_version", &["3.0"])?;
    options.get("require_auth").map_or(Ok(()), |setting| {
        Err(setting.invalid("is not supported; channel_binding=require insists on SCRAM"))
    })
}

fn set_login(config: &mut Config, options: &Options) -> Result<(), Error> {
    if let Some(user) = options.text("user")? {
        config.user(user);
    }
    if let Some(password) = options.get("password") {
        config.password(&password.value);
    }
    if let Some(database) = options.text("dbname")? {
        config.dbname(database);
    }
    if let Some(arguments) = options.text("options")? {
        config.options(arguments);
    }
    let fallback = options.text("fallback_application_name")?;
    if let Some(name) = options.text("application_name")?.or(fallback) {
        config.application_name(name);
    }
    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    if let Some(binding) = options.choice("channel_binding", &bindings)? {
        config.channel_binding(binding);
    }
    Ok(())
}

fn set_keepalives(config: &mut Config, options: &Options) -> Result<(), Error> {
    let duration =
        |name, unit: Duration| Ok::<_, Error>(options.positive(name)?.map(|count| unit * count));
    let (second, millisecond) = (Duration::from_secs(1), Duration::from_millis(1));
    config
        .tcp_user_timeout(duration("tcp_user_timeout", millisecond)?.unwrap_or(PATIENCE))
        .keepalives_idle(
            duration("keepalives_idle", second)?
                .unwrap_or(PATIENCE)
                .min(PATIENCE),
        )
        .keepalives_interval(duration("keepalives_interval", second)?.unwrap_or(PATIENCE / 5));
    if let Some(setting) = options.get("keepalives") {
        config.keepalives(setting.integer()? != 0);
    }
    let drivers_name = options.positive("keepalives_retries")?;
    if let Some(count) = options.positive("keepalives_count")?.or(drivers_name) {
        config.keepalives_retries(count);
    }
    Ok(())
}
