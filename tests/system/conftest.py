from fakes.appliance import air, appliance  # noqa: F401 (fixtures)
