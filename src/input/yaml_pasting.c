#include "input/yaml_text.h"

#include <string.h>

static const struct {
    const char *sign, *advice;
} PASTED[] = {
    {"\u00a0", "a no-break space, which YAML takes for a letter; type an ordinary space"},
    {"\u200b", "an invisible zero-width space; type the line again"},
    {"\u201c", "curly quotes, which YAML takes for letters; use straight ones"},
    {"```", "a Markdown fence; remove it"},
};

void yaml_text_explain_pasting(const char *text, size_t size, const char *file, KilnError *error) {
    Place place = {file, 1};
    bool in_comment = false;
    for (size_t at = 0; at < size; at++) {
        place.line += text[at] == '\n';
        in_comment = text[at] == '#' || (in_comment && text[at] != '\n');
        for (size_t i = 0; !in_comment && i < sizeof PASTED / sizeof *PASTED; i++) {
            size_t length = strlen(PASTED[i].sign);
            if (text[at] != *PASTED[i].sign || length > size - at ||
                memcmp(text + at, PASTED[i].sign, length) != 0)
                continue;
            refuse(error, place, "this line holds %s", PASTED[i].advice);
            return;
        }
    }
}
