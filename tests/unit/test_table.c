/* Index tables, in the forms that people save them in. */
#include "support.h"

static const char pattern_text[] = "table t = \"t.csv\"; load float a[t[0]]";

static void saved_forms_give_the_same_entries(void **state) {
    (void)state;
    static const int64_t entries[] = {5, -3, 1200, 0};
    static const char *const forms[] = {
        "5\n-3\n1200\n0\n",
        "5 -3\t1200 +0",
        "5,-3,1200,0,",
        "5;-3\r1200;0\r",
        "\uFEFFindex\r\n\"5\"\r\n\"-3\"\r\n\"1200\"\r\n\"0\"\r\n\r\n",
        "Gather list\n\ncolumn,\n5,\n\u22123,\n1200,\n0,\n",
        "# rows\n5 // first\n-3\u00A01200 0 # last",
        "[5, -3, 1200, 0]",
        "[[   5   -3]\n [1200    0]]",
        "{5, -3,\n 1200, 0};",
        "5.0\n-3.0\n1200.00\n0.\n",
        "5.000000000000000000e+00\n-3.000000000000000000e+00\n1.2E3\n0.000e+00\n",
    };
    for (int i = 0; i < COUNT_OF(forms); i++) {
        scratch_write("t.csv", forms[i]);
        Pattern *pattern = parsed(pattern_text);
        const Table *table = &pattern->tables[0];
        assert_int_equal(table->count, COUNT_OF(entries));
        assert_memory_equal(table->entries, entries, sizeof entries);
        assert_int_equal(table->least, -3);
        assert_int_equal(table->greatest, 1200);
        pattern_free(pattern);
    }
}

static void doubtful_files_are_refused_with_the_cause(void **state) {
    (void)state;
    static const struct {
        const char *file, *message;
    } cases[] = {
        {"", "a plain file of 1 byte"},
        {"index\n", "without an integer"},
        {"1\n2\n2.5\n", "line 3 of its file: an entry is not a whole number"},
        {"1\nx\n", "line 2 of its file: an entry is not an integer"},
        {"12abc", "not an integer"},
        {"[0 1 ... 98 99]", "not an integer"},
        {"99999999999999999999", "64 bits"},
        {"1e17", "as plain integers"},
        {"1,024\n", "thousands"},
        {"998\n1,234\n", "thousands"},
        {"\"1,234\"\n\"5,678\"\n", "thousands"},
        {"998\n1.000\n", "thousands"},
        {"row,column\n0,5\n", "several named columns"},
        {",0\n0,5\n1,7\n", "several named columns"},
        {"rows = [4,\n5,\n6]", "keep only the numbers"},
        {"\xFF\xFE"
         "1",
         "UTF-16"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("t.csv", cases[i].file);
        expect_text(parse_error(pattern_text).message, cases[i].message);
    }
}

static void rows_of_three_digit_entries_are_not_thousands(void **state) {
    (void)state;
    scratch_write("t.csv", "1,234,567\n2,345,678\n");
    Pattern *pattern = parsed(pattern_text);
    assert_int_equal(pattern->tables[0].count, 6);
    pattern_free(pattern);
}

static void a_table_is_found_beside_its_pattern(void **state) {
    (void)state;
    scratch_write("t.csv", "41");
    scratch_write("gather.warp", pattern_text);
    Error error;
    Pattern *pattern = pattern_open(scratch_path("gather.warp").text, &error);
    expect_success(pattern != NULL, &error);
    Subject subject = subject_bind(pattern, (Bindings){0});
    assert_int_equal(request_at(subject, (Position){0}).addresses[0], 4 * 41);
    subject_free(subject);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_give_the_same_entries),
        cmocka_unit_test(doubtful_files_are_refused_with_the_cause),
        cmocka_unit_test(rows_of_three_digit_entries_are_not_thousands),
        cmocka_unit_test(a_table_is_found_beside_its_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
