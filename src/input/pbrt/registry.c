#include "input/pbrt/importer.h"

void *registry_find(Importer *importer, const char *kind, const char *name, size_t size) {
    void **slot = names_slot(&importer->names, arena_print(&importer->scratch, "%s %s", kind, name));
    if (!*slot) *slot = arena_take(&importer->scratch, 1, size);
    return *slot;
}

void *registry_define(Importer *importer, const Statement *statement, const char *kind, size_t size) {
    Named *named = registry_find(importer, kind, statement->names[0], size);
    if (named->defined) {
        statement_fault(statement, "takes a name that is already defined");
        return NULL;
    }
    named->defined = true;
    return named;
}

void *registry_mention(Importer *importer, const Statement *statement, const char *kind, const char *name,
                       size_t size) {
    Named *named = registry_find(importer, kind, name, size);
    if (named->defined) return named;
    importer->mentions =
        arena_grow(&importer->scratch, importer->mentions, importer->mention_count, sizeof(Mention));
    importer->mentions[importer->mention_count++] =
        (Mention){named, arena_print(&importer->scratch, "%s \"%s\"", kind, name), statement};
    return named;
}

void registry_check(Importer *importer) {
    for (size_t i = 0; i < importer->mention_count; i++) {
        const Mention *mention = &importer->mentions[i];
        if (!mention->named->defined)
            faults_add(&importer->faults, mention->statement->place, "%s names the %s, which is not defined",
                       mention->statement->directive, mention->name);
    }
}
