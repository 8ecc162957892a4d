#include "base/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "base/invariant.h"
#include "base/text.h"

struct fh_setting fh_setting_text(const char *variable)
{
    const char *value = getenv(variable);
    struct fh_setting text = {value ? value : "", 0};
    while (isspace((unsigned char)*text.chars))
        text.chars++;
    text.length = (int)strlen(text.chars);
    while (text.length > 0 && isspace((unsigned char)text.chars[text.length - 1]))
        text.length--;
    return text;
}

static int refuse(const char *variable, struct fh_setting text, const char *valid)
{
    enum { MOST_QUOTED = 80 };
    return FH_FAIL(ACL_ERROR_INVALID_PARAM, "%s is \"%.*s\"; it must be %s", variable,
                   text.length < MOST_QUOTED ? text.length : MOST_QUOTED, text.chars, valid);
}

static bool is_word(const char *chars, int length, const char *word)
{
    return strncasecmp(word, chars, (size_t)length) == 0 && !word[length];
}

static int choose(const char *variable, struct fh_setting text, const char *const *choices,
                  size_t count, int *value)
{
    struct fh_text valid = {"one of"};
    for (size_t i = 0; i < count; i++) {
        if (is_word(text.chars, text.length, choices[i])) {
            *value = (int)i;
            return 0;
        }
        fh_append(&valid, "%s %s", i ? "," : "", choices[i]);
    }
    return refuse(variable, text, valid.chars);
}

int fh_setting_choice(const char *variable, const char *const *choices, size_t count, int *value)
{
    struct fh_setting text = fh_setting_text(variable);
    return text.length == 0 ? 0 : choose(variable, text, choices, count, value);
}

int fh_setting_choices(const char *variable, const char *const *choices, size_t count,
                       unsigned *set)
{
    FH_ASSERT(count <= 8 * sizeof *set);
    static const char separators[] = ", \t\r\n";
    struct fh_setting word = fh_setting_text(variable);
    for (; *(word.chars += strspn(word.chars, separators)); word.chars += word.length) {
        int choice;
        word.length = (int)strcspn(word.chars, separators);
        FH_TRY(choose(variable, word, choices, count, &choice));
        *set |= 1U << choice;
    }
    return 0;
}

int fh_setting_integer(const char *variable, int least, int most, int *value)
{
    struct fh_setting text = fh_setting_text(variable);
    if (text.length == 0)
        return 0;
    char *end;
    long number = strtol(text.chars, &end, 10);
    if (end != text.chars + text.length || number < least || number > most) {
        struct fh_text valid = {""};
        fh_append(&valid, "a whole number from %d to %d", least, most);
        return refuse(variable, text, valid.chars);
    }
    *value = (int)number;
    return 0;
}

/* Returns where it ends. strtod would want the locale's decimal point. */
static const char *read_decimal(const char *next, double *number)
{
    double scale = 1;
    for (*number = 0; isdigit((unsigned char)*next); next++)
        *number = 10 * *number + (*next - '0');
    for (next += *next == '.'; isdigit((unsigned char)*next); next++)
        *number += (*next - '0') / (scale *= 10);
    return next;
}

int fh_setting_seconds(const char *variable, int64_t *value)
{
    struct fh_setting text = fh_setting_text(variable);
    double seconds;
    if (text.length == 0)
        return 0;
    if (read_decimal(text.chars, &seconds) != text.chars + text.length || seconds > INT32_MAX ||
        is_word(text.chars, text.length, "."))
        return refuse(variable, text, "a number of seconds, such as 30 or 0.5");
    *value = (int64_t)(seconds * 1e9);
    return 0;
}

/* 0 if it is no size. */
static double read_size(struct fh_setting text)
{
    static const char letters[] = "KMGT";
    double size;
    const char *next = read_decimal(text.chars, &size), *end = text.chars + text.length;
    while (next < end && *next == ' ')
        next++;
    const char *letter = next < end ? strchr(letters, toupper((unsigned char)*next)) : NULL;
    for (const char *unit = letters; letter && unit <= letter; unit++)
        size *= 1024;
    next += letter != NULL;
    int rest = (int)(end - next);
    return rest == 0 || is_word(next, rest, "B") || (letter && is_word(next, rest, "iB")) ? size
                                                                                          : 0;
}

int fh_setting_bytes(const char *variable, const char *word, int64_t meaning, int64_t *value)
{
    struct fh_setting text = fh_setting_text(variable);
    if (text.length == 0)
        return 0;
    double size = is_word(text.chars, text.length, word) ? (double)meaning : read_size(text);
    if (size < 1 || size > 0x1p62) {
        struct fh_text valid = {""};
        fh_append(&valid, "%s, or a size such as 512M or 1.5G", word);
        return refuse(variable, text, valid.chars);
    }
    *value = (int64_t)size;
    return 0;
}

int fh_setting_flag(const char *variable, bool *value)
{
    static const char *const off_and_on[] = {"0", "1", "false", "true", "off", "on", "no", "yes"};
    int choice = *value;
    FH_TRY(fh_setting_choice(variable, off_and_on, FH_COUNT_OF(off_and_on), &choice));
    *value = choice % 2;
    return 0;
}

bool fh_shows_colour(int descriptor)
{
    return isatty(descriptor) && fh_setting_text("NO_COLOR").length == 0;
}
