/* What a path carries from one event to the next. Every member is one 32-bit word for each lane, so that
 * queues can move a record without knowing its layout. */
#ifndef KILN_TRANSPORT_PATH_H
#define KILN_TRANSPORT_PATH_H

#include "base/sobol.h"
#include "transport/tables/geometry.h"
#include "transport/tag.h"

/* One segment of a path. Radiance that arrives along it, times its throughput, is what the pixel gets. */
typedef struct {
    Vec3 origin, direction;
    Floats length; /* to the nearest surface or collision found so far; FAR for none */
    Spectrum throughput;
    Ints tag;
    Ints bounces; /* scattering events so far */
    Random random;
} Ray;

/* See specular_chain.h. */
typedef struct {
    Mask is_open;   /* the path has met a receiver, and since then only specular surfaces: */
    Ints length;    /* this many */
    Mask off_glass; /* the last of them is glass that reflected it */
    Vec3 receiver;
    Floats inverse_pdf; /* of the direction that left it */
    Vec3 moves[2],
        turns[2]; /* the derivatives of the last vertex and direction, by two angles at the receiver */
} SpecularChain;

/* The area across a camera ray that a pixel covers at the distance t is (width + widening x t)^2. */
typedef struct {
    Floats width, widening;
} Footprint;

/* See light_path_weights.h. */
typedef struct {
    Footprint footprint; /* times the rate of light paths; 0 once the path has left its first receiver */
    Floats gather_rays;  /* per steradian here, times the squared gather angle */
    Floats gather_worth; /* see first_path_ends */
    Floats camera_end;   /* K, from then on; 0 if no light path can make this path */
    Vec3 receiver;       /* the last one, */
    Floats pdf;          /* and that of the direction which left it */
    Mask is_chained;     /* a specular bounce has followed */
} PathEnds;

typedef struct {
    Ray ray;
    Sobol sobol;
    Ints surface_bounces;
    /* One over the pdf of the last direction: a light that the path hits gets mis_weight(inverse_pdf x the
     * light's pdf). 0 after the camera and a specular surface, where no light was sampled. */
    Floats inverse_pdf;
    Floats behind;        /* from the last scattering event to ray.origin, across null interfaces */
    Floats subpath_ratio; /* S of variance/sun_subpaths.h; 0 after the camera and any surface */
    Mask lit;             /* it seems trapped within sight of a lamp: see trapped.h */
    Hit hit;
    MediumStack medium_stack;
    /* These two are kept only with manifold sampling or light paths. */
    SpecularChain chain;
    PathEnds ends;
} Path;

/* A ray from a vertex to a sampled point of a light. ray.throughput is what the pixel gets if nothing is in
 * the way, and ray.bounces includes the vertex. */
typedef struct {
    Ray ray;
    MediumStack medium_stack;
    Mask active;
} ShadowRay;

/* The power heuristic (Veach and Guibas, 1995), given the other strategy's pdf over this one's. */
KILN_FN Floats mis_weight(Floats pdf_ratio) { return 1.0f / (1.0f + square(pdf_ratio)); }

/* Copies the chosen lanes of a record. */
#define COPY_LANES(to, from, chosen) copy_words(to, from, (int)(sizeof *(to) / sizeof(Bits)), chosen)

KILN_FN void copy_words(void *to, const void *from, int words, Mask chosen) {
    UNROLLED for (int i = 0; i < words; i++) {
        Bits old_word, new_word;
        memcpy(&old_word, (const Bits *)to + i, sizeof(Bits));
        memcpy(&new_word, (const Bits *)from + i, sizeof(Bits));
        new_word = pick_bits(chosen, new_word, old_word);
        memcpy((Bits *)to + i, &new_word, sizeof(Bits));
    }
}

KILN_FN void copy_lanes(Path *to, const Path *from, Mask chosen) { COPY_LANES(to, from, chosen); }

#endif
