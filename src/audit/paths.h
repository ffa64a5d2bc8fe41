/* The audit's two estimators, each of which follows one camera path. docs/error-bars.md has the equations. */
#ifndef KILN_AUDIT_PATHS_H
#define KILN_AUDIT_PATHS_H

#include "base/audit.h"
#include "transport/path.h"
#include "transport/scene.h"
#include "transport/view.h"

/* Sums over paths, for one class of rare light. */
typedef struct {
    double light;   /* the mean that the passes' samples should have from it */
    double squares; /* their mean square */
    double count;   /* of the audit's own contributions */
} RareLight;

/* The scene as the audit's paths see it: its events sample no lights. */
typedef struct {
    const Scene *lit;
    Scene unlit;
} AuditScene;

AuditScene audit_scene(const Scene *scene);

/* A path from `at`, in pixels, whose random numbers are named by `name`. */
Path audit_path(const Scene *scene, const View *view, float light_path_rate, Vec2 at, Random name);

/* Adds the caustics along the path, blurred. Returns whether it scattered widely, as a caustic needs. */
bool audit_caustics(const AuditScene *scene, Path path, RareLight classes[AUDIT_CLASSES]);

/* Adds the light that is seen straight through thick media, also by way of mirrors and glass. */
void audit_unscattered(const AuditScene *scene, Path path, RareLight classes[AUDIT_CLASSES]);

#endif
