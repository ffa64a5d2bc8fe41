/* A glint is the image of a small light in a mirror or in glass, and can be far smaller than a pixel. To find
 * it, manifold sampling takes the camera's lens for a receiver, whose response is one pixel's filter. */
#ifndef KILN_TRANSPORT_VARIANCE_GLINTS_H
#define KILN_TRANSPORT_VARIANCE_GLINTS_H

#include "transport/light_path_weights.h"
#include "transport/task.h"

#define LENS_SAMPLE_RATE 0.25f /* the share of the camera's samples that look for one */
/* A pixel holds few chains, so a walk finds one this many times as often as MANIFOLD_EFFICIENCY says. */
#define GLINT_EFFICIENCY 8.0f

typedef struct {
    Vec2 centre; /* in the image */
    Vec2 lens;   /* as camera_ray takes it */
} PixelReceiver;

/* The pilot run's pixels are blocks of the image's. */
KILN_FN Filter filter_of(const Task *task) {
    Filter block = {
        KERNEL_BOX, {0.5f * (float)task->pilot_block, 0.5f * (float)task->pilot_block}, 0, {0, 0}};
    return task->pilot_block ? block : task->view.camera.filter;
}

/* A walk turns a ray about one point, and single precision must resolve a pixel from there. */
KILN_FN bool finds_glints(const Scene *scene, const Task *task) {
    const Camera *camera = &task->view.camera;
    Filter filter = filter_of(task);
    float across = fabsf(camera->pixel[0]) * filter.radius[0],
          down = fabsf(camera->pixel[1]) * filter.radius[1];
    return has_manifolds(scene) && camera->projection == PROJECT_PERSPECTIVE && fminf(across, down) > 1e-5f &&
           fmaxf(across, down) < 0.3f;
}

/* What stands for one over the pdf of a camera ray in the MIS weights. */
KILN_FN Floats glint_inverse_pdf(const Camera *camera, Vec3 direction) {
    return GLINT_EFFICIENCY * square(camera_footprint(camera, direction).widening);
}

/* Lets a camera path share the lights that it sees through specular surfaces. */
KILN_FN void open_chain_at_lens(const Camera *camera, Vec2 lens, Path *path) {
    open_chain(path, lens_position(camera, lens), mask_if(true), mask_if(true));
    path->chain.inverse_pdf = glint_inverse_pdf(camera, path->ray.direction);
}

/* Sets the direction of the pixel's centre, and returns how far from that its filter reaches. */
KILN_FN Floats pixel_cone(const Task *task, PixelReceiver pixel, Vec3 *axis) {
    const Camera *camera = &task->view.camera;
    Filter filter = filter_of(task);
    const float *radius = filter.radius;
    Vec3 origin, direction;
    camera_ray(camera, pixel.centre, pixel.lens, &origin, axis);
    Floats versine = splat(0);
    for (int corner = 0; corner < 4; corner++) {
        Vec2 at = vec2(pixel.centre.x + (corner & 1 ? radius[0] : -radius[0]),
                       pixel.centre.y + (corner & 2 ? radius[1] : -radius[1]));
        camera_ray(camera, at, pixel.lens, &origin, &direction);
        versine = maximum(versine, versine_between(*axis, direction));
    }
    return square_root(2.0f * versine);
}

/* Where in the image a ray from the lens belongs. It must point ahead. */
KILN_FN Vec2 image_place(const Camera *camera, Vec2 lens, Vec3 direction) {
    Vec3 ahead = transform_vector(&camera->to_camera, direction), film = scale(ahead, 1.0f / ahead.z);
    if (camera->aperture > 0) film = along(film, lens_point(camera, lens), splat(1 / camera->focus));
    return vec2((film.x - camera->corner[0]) / camera->pixel[0],
                (film.y - camera->corner[1]) / camera->pixel[1]);
}

/* The pixel's filter per steradian, times the MIS weight of the density `pdf`. */
KILN_FN Floats pixel_response(const Task *task, PixelReceiver pixel, Vec3 direction, Floats pdf) {
    const Camera *camera = &task->view.camera;
    Filter filter = filter_of(task);
    Vec2 at = image_place(camera, pixel.lens, direction);
    Floats x = at.x - pixel.centre.x, y = at.y - pixel.centre.y,
           inverse_pdf = glint_inverse_pdf(camera, direction);
    return zero_unless((inverse_pdf > 0.0f) & (absolute(x) < filter.radius[0]) &
                           (absolute(y) < filter.radius[1]),
                       filter_density(&filter, 0, x) * filter_density(&filter, 1, y) * GLINT_EFFICIENCY /
                           inverse_pdf * mis_weight(1.0f / (inverse_pdf * pdf)));
}

/* What light paths leave of a lamp's glint: as much as for a camera path that had taken this `chain`. */
KILN_STAGE Floats camera_share_of_glint(const Scene *scene, const Task *task, Vec2 lens, Vec3 direction,
                                        Path chain, const LightPoint *light, Spectrum radiance, Mask active) {
    const Camera *camera = &task->view.camera;
    chain.ends = first_path_ends(scene, &task->view, image_place(camera, lens, direction), direction,
                                 task->light_path_rate, active);
    chain.ends.is_chained = mask_if(true), chain.chain.receiver = lens_position(camera, lens);
    chain.ray.length = length(sub(light->point.position, chain.ray.origin));
    Surface lamp;
    memset(&lamp, 0, sizeof lamp);
    lamp.point = light->point, lamp.emitter = light->node;
    return camera_share_of_lamp(scene, &chain, &lamp, radiance, splat(0), active);
}

#endif
