"""What SQLAlchemy's suite may expect of Colonnade, where that differs from its defaults."""

from sqlalchemy.testing import exclusions
from sqlalchemy.testing.requirements import SuiteRequirements

# The suite leaves these out unless it is told that a database has them.
PRESENT = """
    autocommit boolean_col_expressions create_table_as ctes ctes_with_values date_historic
    datetime_historic datetime_interval datetime_literals datetime_timezone
    datetime_timezone_historic fetch_expression fetch_first fetch_no_order_by
    float_or_double_precision_behaves_generically index_ddl_if_exists indexes_check_column_order
    infinity_floats isolation_level json_type mod_operator_as_percent_sign nullsordering
    nvarchar_types order_by_label_with_expression percent_schema_names
    precision_numerics_enotation_small precision_numerics_many_significant_digits
    precision_numerics_retains_significant_digits regexp_match skip_autocommit_rollback
    table_ddl_if_exists table_value_constructor time_timezone timestamp_microseconds unicode_ddl
    unique_constraints_reflect_as_index unique_index_reflect_as_unique_constraints
""".split()

# The features that Colonnade lacks, each with the suite's requirements that stand for it.
LACKING = {
    "arrays": "array_type",
    "bitwise operators": """supports_bitwise_and supports_bitwise_not supports_bitwise_or
        supports_bitwise_shift supports_bitwise_xor""",
    "CHECK constraints": "check_constraint_reflection inline_check_constraint_reflection",
    "collations": "column_collation_reflection order_by_collation",
    "comments on tables and columns": """comment_reflection comment_reflection_full_unicode
        constraint_comment_reflection temp_table_comment_reflection""",
    "computed columns": """computed_columns computed_columns_default_persisted
        computed_columns_reflect_persisted computed_columns_stored computed_columns_virtual""",
    "defaults of columns": """empty_inserts empty_inserts_executemany expression_server_defaults
        server_defaults""",
    "DISTINCT ON": "supports_distinct_on",
    "FETCH with PERCENT or TIES": "fetch_offset_with_options fetch_percent fetch_ties",
    "folding of names to upper case": "denormalized_names",
    "foreign keys": """cross_schema_fk_reflection fk_constraint_option_reflection_ondelete_noaction
        fk_constraint_option_reflection_ondelete_restrict
        fk_constraint_option_reflection_onupdate_restrict foreign_key_constraint_name_reflection
        foreign_key_constraint_option_reflection_ondelete
        foreign_key_constraint_option_reflection_onupdate foreign_key_constraint_reflection
        foreign_keys foreign_keys_reflect_as_index on_update_cascade recursive_fk_cascade
        repeated_column_foreign_keys repeated_remote_col_foreign_keys
        self_referential_foreign_keys""",
    "indexes of expressions": """indexes_with_expressions reflect_indexes_with_expressions
        reflect_indexes_with_ascdesc_as_expression""",
    "joins or WITH in an UPDATE or a DELETE": "ctes_with_update_delete delete_from update_from",
    "JSON in a binary form": "json_deserializer_binary",
    "lastrowid": "dbapi_lastrowid",
    "named cursors, since every result streams": "server_side_cursors",
    "names for primary keys": "reflects_pk_names",
    "names with a schema": """default_schema_name_switch schema_create_delete schema_reflection
        schemas""",
    "options of tables and indexes in its dialect": """index_reflects_included_columns
        reflect_table_options""",
    "paths into JSON": "legacy_unconditional_json_extract",
    "REGEXP_REPLACE": "regexp_replace",
    "RETURNING": "delete_returning insert_executemany_returning insert_returning update_returning",
    "row values": "tuple_in tuple_in_w_empty",
    "sequences or identity columns": """identity_columns identity_columns_standard sequences
        sequences_optional""",
    "tables without columns": "reflect_tables_no_columns",
    "temporary tables": """create_temp_table_as has_temp_table temp_table_names
        temp_table_reflect_indexes temp_table_reflection temporary_tables""",
    "type for UUIDs, which are kept as text": "uuid_data_type",
    "views": """create_or_replace_view materialized_views materialized_views_reflect_pk
        temporary_views view_column_reflection view_reflection views""",
    "window functions": """window_functions window_range window_range_non_numeric
        window_range_numeric""",
}

# The same for tests that name no requirement, as patterns of "Class.test" and its parameters.
TESTS_OF_LACKING = {
    "colons in the names of columns": [
        "DifficultParametersTest.test_round_trip_same_named_column*:*"
    ],
    "columns of intervals": ["*IntervalTest.test_arithmetic_*", "*IntervalTest.test_literal"],
    "isolation level weaker than SERIALIZABLE": [
        "IsolationLevelTest.test_dialect_user_setting_is_restored"
    ],
    "lengths of strings": ["ComponentReflectionTestExtra.test_string_length_reflection*"],
    "numbering of the rows of INSERT ... SELECT": [
        "InsertBehaviorTest.test_insert_from_select_autoinc"
    ],
    "paths into JSON": [
        "JSONTest.test_index_cross_casts*",
        "JSONTest.test_index_distinct_per_statement*",
    ],
    "recursive queries": ["CTETest.test_select_recursive_round_trip"],
    "names with a schema": ["ComponentReflectionTest.test_metadata*True?"],
    "views": ["ComponentReflectionTest.test_get_view_names*"],
}


class Features(SuiteRequirements):
    def get_isolation_levels(self, config):
        return {"default": "SERIALIZABLE", "supported": ["SERIALIZABLE", "AUTOCOMMIT"]}


def declare(requirement, rule):
    assert hasattr(SuiteRequirements, requirement), requirement
    setattr(Features, requirement, property(lambda _: rule()))


for requirement in PRESENT:
    declare(requirement, exclusions.open)
for feature, requirements in LACKING.items():
    for requirement in requirements.split():
        declare(requirement, lambda it=feature: exclusions.closed(f"Colonnade has no {it}"))
