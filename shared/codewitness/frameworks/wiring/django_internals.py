"""The documented types of what Django builds by reflection. They apply where Django's own source is indexed."""

from codewitness.resolve.flow.summary import Hints

_MODEL = "django.db.models.base.Model"
_MANAGER = "django.db.models.manager.Manager"
_OPERATIONS = "django.db.backends.base.operations.BaseDatabaseOperations"
_QUERYSET = "django.db.models.query.QuerySet"

HINTS = Hints(
    attributes={
        **{(_MODEL, name): _MANAGER for name in ("objects", "_default_manager", "_base_manager")},
        (_MODEL, "_meta"): "django.db.models.options.Options",
    },
    results={
        **{(_QUERYSET, name): _MODEL for name in ("get", "create", "first", "last", "earliest", "latest")},
        ("django.db.models.manager.BaseManager", "get_queryset"): _QUERYSET,
        ("django.apps.registry.Apps", "get_model"): f"type[{_MODEL}]",
        ("django.apps.config.AppConfig", "get_model"): f"type[{_MODEL}]",
        ("django.db.models.options.Options", "get_field"): "django.db.models.fields.Field+",
        (_OPERATIONS, "compiler"): "type[django.db.models.sql.compiler.SQLCompiler+]",
        ("django.db.utils.ConnectionHandler", "create_connection"): "django.db.backends.base.base.BaseDatabaseWrapper+",
    },
    delegates={"django.db.models.manager.BaseManager": _QUERYSET},
)
