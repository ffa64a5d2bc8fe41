/* Decides which loss curves a scene needs. A dielectric may lie in any glass of the scene, or in none. */
#include "scene/materials/compensation.h"

#include "scene/materials/curves.h"

/* Each takes some milliseconds. */
enum { MOST_CURVES = 4096 };

typedef struct {
    const Material *owner; /* the first material that needs it */
    float eta;
    int32_t far;
} Request;

typedef struct {
    float surroundings[MOST_CURVES + 1]; /* distinct indices of refraction; any more need too many curves */
    int32_t surrounding_count;
    Request requests[MOST_CURVES];
    int32_t count; /* may pass MOST_CURVES, with the excess left out */
} Plan;

static void add_surrounding(Plan *plan, float ior) {
    for (int32_t i = 0; i < plan->surrounding_count; i++)
        if (plan->surroundings[i] == ior) return;
    if (plan->surrounding_count <= MOST_CURVES) plan->surroundings[plan->surrounding_count++] = ior;
}

static void request(Plan *plan, const Material *owner, float eta, int32_t far) {
    if (plan->count < MOST_CURVES) plan->requests[plan->count] = (Request){owner, eta, far};
    plan->count++;
}

static bool needs_curves(const MaterialSpec *spec, const Material *item) {
    return item->model == MODEL_COATED ||
           (spec->multiscatter && (item->model == MODEL_ROUGH_METAL || item->model == MODEL_ROUGH_GLASS));
}

static bool share_curves(const Plan *plan, Material *item) {
    for (int32_t i = 0; i < plan->count; i += plan->requests[i].owner->curve_count) {
        const Material *owner = plan->requests[i].owner;
        if (owner->model != item->model || owner->alpha_u != item->alpha_u || owner->ior != item->ior)
            continue;
        item->first_curve = owner->first_curve;
        item->curve_count = owner->curve_count;
        return true;
    }
    return false;
}

static void request_curves(Plan *plan, Material *item) {
    item->first_curve = plan->count;
    if (item->model == MODEL_ROUGH_METAL) request(plan, item, 1, NO_CURVE);
    for (int32_t i = 0; i < plan->surrounding_count; i++) {
        float outside = plan->surroundings[i];
        if (item->model == MODEL_COATED) request(plan, item, item->ior / outside, NO_CURVE);
        if (item->model != MODEL_ROUGH_GLASS || outside == item->ior) continue;
        request(plan, item, item->ior / outside, plan->count + 1);
        request(plan, item, outside / item->ior, plan->count - 1);
    }
    item->curve_count = plan->count - item->first_curve;
}

static bool make_plan(const Description *description, Material *items, Plan *plan, KilnError *error) {
    add_surrounding(plan, 1);
    for (size_t i = 0; i < description->material_count; i++)
        if (description->materials[i].type == MATERIAL_GLASS) add_surrounding(plan, items[i].ior);
    for (size_t i = 0; i < description->material_count; i++) {
        const MaterialSpec *spec = &description->materials[i];
        if (!needs_curves(spec, &items[i])) continue;
        if (items[i].alpha_u != items[i].alpha_v)
            return refuse(error, spec->place, "a material that conserves energy takes one alpha, not two");
        if (!share_curves(plan, &items[i])) request_curves(plan, &items[i]);
        if (plan->count > MOST_CURVES)
            return refuse(
                error, spec->place,
                "the materials up to here need more than %d energy tables: one for each distinct "
                "rough or coated material in each distinct glass; use fewer values of alpha and ior",
                MOST_CURVES);
    }
    return true;
}

bool build_compensation(const Description *description, Tables *tables, Materials *materials, Material *items,
                        KilnError *error) {
    Plan *plan = arena_take(&tables->bookkeeping, 1, sizeof *plan);
    if (!make_plan(description, items, plan, error)) return false;
    LossCurve *curves = tables_add(tables, &materials->curves, (size_t)plan->count, sizeof *curves, error);
    if (!curves) return false;
    for (int32_t i = 0; i < plan->count; i++) {
        const Request *wanted = &plan->requests[i];
        curves[i].eta = wanted->eta;
        curves[i].far = wanted->far;
        curve_compute(&curves[i], (Model)wanted->owner->model, wanted->owner->alpha_u);
        if (wanted->far != NO_CURVE && wanted->far < i) curves_balance(&curves[wanted->far], &curves[i]);
    }
    return true;
}
