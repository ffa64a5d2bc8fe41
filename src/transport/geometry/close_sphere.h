/* A sphere that is huge for what is seen of it, such as a planet. A point's coordinates in its space are near
 * 1, where single precision would lose the point's height. So with to_local = (L, t) and v = L p, its
 * equation |v + t|^2 - 1 = 0 is taken as v . (v + 2 t) + power = 0. The last term, |t|^2 - 1, is found in
 * double precision, and near the origin all terms are small. */
#ifndef KILN_TRANSPORT_GEOMETRY_CLOSE_SPHERE_H
#define KILN_TRANSPORT_GEOMETRY_CLOSE_SPHERE_H

#include "base/vec3.h"

KILN_FN Vec3 translation_of(const Transform *t) {
    return vec3(splat(t->m[0][3]), splat(t->m[1][3]), splat(t->m[2][3]));
}

/* |v + t|^2 - 1, which is negative inside. */
KILN_FN Floats power_at(const Transform *to_local, float power, Vec3 point) {
    Vec3 v = transform_vector(to_local, point);
    return dot(v, along(v, translation_of(to_local), splat(2))) + power;
}

/* The distances at which a line enters and leaves; both 0 if it misses. `heading` is in the sphere's space.
 */
KILN_FN Vec2 close_sphere_chord(const Transform *to_local, float power, Vec3 origin, Vec3 heading) {
    Vec3 from = transform_point(to_local, origin);
    Floats per_square = 1.0f / dot(heading, heading), middle = -dot(from, heading) * per_square;
    Vec3 closest = along(from, heading, middle);
    Floats excess = power_at(to_local, power, origin), product = excess * per_square;
    Floats squared_half =
        pick(excess < 1.0f, square(middle) - product, (1.0f - dot(closest, closest)) * per_square);
    Floats farther = middle + times_sign(safe_root(squared_half), middle), nearer = product / farther;
    Mask meets = squared_half > 0.0f;
    return vec2(zero_unless(meets, minimum(nearer, farther)), zero_unless(meets, maximum(nearer, farther)));
}

#endif
