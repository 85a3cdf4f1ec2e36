#include "coalex/base/text.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

/* Text that does not fit is cut between characters, since half of one is not UTF-8. */
__attribute__((format(printf, 3, 0))) static void
format_into(char *text, size_t size, const char *format, va_list arguments) {
    if (vsnprintf(text, size, format, arguments) < (int)size)
        return;
    size_t last = size - 1;
    while (last > 0 && (text[--last] & 0xC0) == 0x80)
        continue;
    if (mbrlen(text + last, size - 1 - last, &(mbstate_t){0}) > MB_LEN_MAX)
        text[last] = '\0';
}

Word word_format(const char *format, ...) {
    Word word;
    va_list arguments;
    va_start(arguments, format);
    format_into(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    return word;
}

Phrase phrase_format(const char *format, ...) {
    Phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    format_into(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void phrase_append(Phrase *phrase, const char *format, ...) {
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    format_into(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

void phrase_add_item(Phrase *list, const char *format, ...) {
    if (*list->text)
        phrase_append(list, ", ");
    size_t used = strlen(list->text);
    va_list arguments;
    va_start(arguments, format);
    format_into(list->text + used, sizeof list->text - used, format, arguments);
    va_end(arguments);
}

Word word_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    bytes = round(bytes);
    for (; bytes >= 1023.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return word_format("%.*g %s", bytes >= 999.5 ? 4 : 3, bytes, units[unit]);
}

Word word_rough_bytes(double bytes) {
    const double step = 1024;
    double unit = pow(step, floor(log(bytes) / log(step)));
    double digit = pow(10, floor(log10(bytes / unit))) * unit;
    return word_format("~%s", word_bytes(round(bytes / digit) * digit).text);
}

Word word_count(double count) {
    char digits[40];
    int length = snprintf(digits, sizeof digits, "%.0f", fmin(count, 1e30));
    Word word = {0};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            word.text[to++] = ',';
        word.text[to++] = digits[from];
    }
    return word;
}

double rounded_to_margin(double count, double margin) {
    const double steps_in_margin = 4; /* so that rounding takes only a little of it */
    double unit = pow(10, floor(log10(fmax(count * margin / steps_in_margin, 1))));
    return round(count / unit) * unit;
}

Word word_estimate(double count, double margin) {
    return word_count(rounded_to_margin(count, margin));
}

Word word_plural(double count, const char *noun) {
    return word_format("%s %s%s", word_count(count).text, noun, round(count) == 1 ? "" : "s");
}

Word word_percent(double fraction) {
    double percent = round(1000 * fraction) / 10;
    return word_format("%.*f%%", percent == round(percent) || percent > 100 ? 0 : 1, percent);
}

Word word_margin(double margin) {
    return word_percent(fmax(ceil(1000 * margin), 1) / 1000);
}

Word word_figure(double value) {
    if (value >= 99.95)
        return word_format("%.0f", value);
    return word_format("%.*f", value >= 9.995 ? 1 : 2, value);
}

Word word_duration(double microseconds) {
    if (microseconds < 999.5)
        return word_format("%s us", word_figure(microseconds).text);
    if (microseconds < 999500)
        return word_format("%s ms", word_figure(microseconds / 1e3).text);
    return word_format("%s s", word_figure(microseconds / 1e6).text);
}
