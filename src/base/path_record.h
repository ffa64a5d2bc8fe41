/* What training records of each of its paths, as the values of TALLY_PATH_RECORDS. */
#ifndef KILN_BASE_PATH_RECORD_H
#define KILN_BASE_PATH_RECORD_H

/* A record has a row for each of the path's first vertices. */
enum { RECORDED_VERTICES = 8 };

enum {
    RECORD_POSITION = 0,
    RECORD_DIRECTION = 3, /* in which the path left */
    RECORD_THROUGHPUT =
        6,       /* that it came with, in its largest channel; 0 unless the vertex has a lobe to guide */
    RECORD_PDF,  /* of that direction; 0 if the BSDF's lobes did not give it */
    RECORD_SIDE, /* see guiding_side in transport/tables/guiding.h */
    /* What the sample got from paths that end with this vertex, summed over channels. The last row has that
     * of all later vertices too. */
    RECORD_LIGHT,
    RECORD_SAMPLED_LIGHT, /* the part of it that this vertex's shadow rays brought */
    RECORD_ROW,
    RECORD_VALUES = RECORDED_VERTICES * RECORD_ROW
};

#endif
