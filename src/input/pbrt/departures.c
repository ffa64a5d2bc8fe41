/* Tells the user where a scene meets a difference between kiln and pbrt. docs/pbrt.md lists them all. */
#include "input/pbrt/importer.h"

static const char *const DEPARTURES[DEPARTURE_COUNT] = {
    [DEPARTS_NO_LIGHT_SAMPLES] = "pbrt then misses point and distant lights, and kiln does not",
    [DEPARTS_NO_BSDF_SAMPLES] =
        "pbrt then renders smooth mirrors, glass and coats as black, and kiln does not",
    [DEPARTS_RANDOM_WALK] = "pbrt misses point and distant lights and ends paths at smooth and interface "
                            "surfaces; kiln gives the answer of \"path\"",
    [DEPARTS_INTERFACE_SHADOW] =
        "under this integrator an interface surface stops some of pbrt's light, and none "
        "of kiln's",
    [DEPARTS_MEDIUM_EMISSION] = "the medium emits in kiln, but not under pbrt's bdpt and mlt",
    [DEPARTS_GRID_BEFORE_CAMERA] =
        "pbrt shifts a grid that comes before Camera by the camera's position, and kiln "
        "does not",
    [DEPARTS_ORTHOGRAPHIC_LENS] =
        "pbrt has one lens for the whole frame, and kiln has one in front of each point",
    [DEPARTS_LAMP_SAMPLING] =
        "pbrt samples a scaled or mirrored sphere or disk, or a disk with a hole, as if it "
        "were not; kiln gives the light of the true shape",
    [DEPARTS_TEXTURE_FILTER] = "kiln does not blur textures over a pixel's footprint, or resize them",
    [DEPARTS_TEXTURE_CLAMP] = "pbrt clamps the image to 1 before this product, and kiln after it",
    [DEPARTS_PATCHES] = "kiln cuts bilinear patches into triangles",
    [DEPARTS_ROUGH_COAT] = "pbrt's rough coat is up to 3% brighter when it samples lights",
    [DEPARTS_POINT_CAUSTICS] =
        "pbrt's path tracers miss its caustics, and kiln does only with sampling.omit_point_caustics",
};

void note_departure(Importer *importer, const Statement *statement, Departure departure) {
    if (importer->departures_noted[departure]) return;
    importer->departures_noted[departure] = true;
    note_remark(&importer->job->notes, "%s:%d: %s departs from pbrt: %s", statement->place.file,
                statement->place.line, statement->label, DEPARTURES[departure]);
}
