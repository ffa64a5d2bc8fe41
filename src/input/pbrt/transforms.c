/* The current transform. Each new step acts on a shape before those already given. */
#include "input/pbrt/importer.h"

typedef struct {
    Named named;
    Affine transform;
} CoordinateSystem;

static void precede(Importer *importer, Affine step) {
    importer->state.transform = affine_then(step, importer->state.transform);
}

static Triple numbers_from(const Statement *statement, int first) {
    const double *n = statement->numbers + first;
    return triple(n[0], n[1], n[2]);
}

void on_identity(Importer *importer, Statement *statement) {
    (void)statement;
    importer->state.transform = affine_identity();
}

void on_translate(Importer *importer, Statement *statement) {
    precede(importer, affine_translation(numbers_from(statement, 0)));
}

void on_scale(Importer *importer, Statement *statement) {
    precede(importer, affine_scaling(numbers_from(statement, 0)));
}

void on_rotate(Importer *importer, Statement *statement) {
    Triple axis = numbers_from(statement, 1);
    if (triple_length(axis) > 0)
        precede(importer, affine_rotation(triple_unit(axis), statement->numbers[0]));
    else
        statement_fault(statement, "needs an axis that is not zero");
}

void on_look_at(Importer *importer, Statement *statement) {
    Triple eye = numbers_from(statement, 0), ahead = triple_unit(triple_sub(numbers_from(statement, 3), eye));
    Triple right = triple_cross(numbers_from(statement, 6), ahead); /* camera space is left-handed */
    if (!(triple_length(right) > 0)) {
        statement_fault(statement,
                        "needs two different points, and an up vector across the line between them");
        return;
    }
    right = triple_unit(right);
    precede(importer, affine_inverse(affine_from_axes(right, triple_cross(ahead, right), ahead, eye)));
}

void on_concat_transform(Importer *importer, Statement *statement) {
    const double *n = statement->numbers;
    if (n[3] != 0 || n[7] != 0 || n[11] != 0 || n[15] != 1)
        statement_fault(statement, "with a projective matrix " NOT_SUPPORTED
                                   "; numbers 4, 8, 12 and 16 must be 0, 0, 0 and 1");
    precede(importer, affine_from_axes(numbers_from(statement, 0), numbers_from(statement, 4),
                                       numbers_from(statement, 8), numbers_from(statement, 12)));
}

void on_transform(Importer *importer, Statement *statement) {
    on_identity(importer, statement);
    on_concat_transform(importer, statement);
}

void name_coordinate_system(Importer *importer, const char *name, Affine transform) {
    CoordinateSystem *system = registry_find(importer, "coordinate system", name, sizeof *system);
    *system = (CoordinateSystem){{true}, transform};
}

void on_coordinate_system(Importer *importer, Statement *statement) {
    name_coordinate_system(importer, statement->names[0], importer->state.transform);
}

void on_coord_sys_transform(Importer *importer, Statement *statement) {
    const CoordinateSystem *system =
        registry_find(importer, "coordinate system", statement->names[0], sizeof *system);
    if (system->named.defined)
        importer->state.transform = system->transform;
    else
        statement_fault(statement, "names a coordinate system that is not defined");
}

void on_active_transform(Importer *importer, Statement *statement) {
    (void)importer;
    if (!same(statement->names[0], "All"))
        statement_fault(statement, NOT_SUPPORTED ": kiln has no motion blur");
}
