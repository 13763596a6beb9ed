/* Heat spreads over an insulated plate. Each MPI rank has a band of rows on its own device, and
 * swaps edge rows with its neighbours through the host, so ranks may be on different backends.
 *
 *     ANYGPU_DEVICE=local-rank mpirun -np 4 heat [SIZE [STEPS]]
 */
#include "example.h"
#include "kernel_files.h"

#include <math.h>
#include <mpi.h>

typedef struct Band {
    int rank, ranks;
    int width, rows;
    ag_buffer now, next; /* each with a halo row above and below */
    float *sent, *received;
} Band;

static int first_row(int size, int rank, int ranks) {
    return size * rank / ranks;
}

static float heat_at_start(int size, int x, int y) {
    return abs(x - size / 3) < size / 8 + 1 && abs(y - size / 2) < size / 3 + 1 ? 100.0F
                                                                                : (float)(y % 7);
}

/* Sends one edge row outwards, and fills the opposite halo. At the plate's edge that is a copy of
 * the row beside it, so no heat leaves. */
static void shift(Band *band, int direction) {
    int to = band->rank + direction;
    int from = band->rank - direction;
    bool receives = from >= 0 && from < band->ranks;
    uint64_t width = band->width;
    uint64_t edge = (direction > 0 ? band->rows : 1) * width;
    uint64_t halo = (direction > 0 ? 0 : band->rows + 1) * width;
    check(ag_buffer_read(band->now, edge, width, band->sent));
    MPI_Sendrecv(band->sent, band->width, MPI_FLOAT,
                 to >= 0 && to < band->ranks ? to : MPI_PROC_NULL, 0, band->received, band->width,
                 MPI_FLOAT, receives ? from : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(receives ? ag_buffer_write(band->now, halo, width, band->received)
                   : ag_buffer_copy(band->now, halo, band->now,
                                    direction > 0 ? width : halo - width, width));
}

static void simulate(ag_context gpu, Band *band, float *cells, uint32_t steps) {
    uint64_t width = band->width;
    ag_program program;
    ag_kernel diffuse;
    /* With nothing fused, every device gives the same bits. */
    check(ag_program_build(gpu, AG_PROGRAM(AG_FILES(kernel_files), .math = AG_MATH_STRICT),
                           &program));
    check(ag_kernel_get(program, "diffuse", &diffuse));
    check(ag_buffer_create(gpu, AG_F32, (band->rows + 2) * width, NULL, &band->now));
    check(ag_buffer_create(gpu, AG_F32, (band->rows + 2) * width, NULL, &band->next));
    check(ag_buffer_write(band->now, width, band->rows * width, cells));
    for (uint32_t step = 0; step < steps; step++) {
        shift(band, 1);
        shift(band, -1);
        check(AG_LAUNCH(diffuse, AG_GRID(.items = ag_2d(width, band->rows)), band->next, band->now,
                        band->width));
        ag_buffer done = band->next;
        band->next = band->now;
        band->now = done;
    }
    check(ag_buffer_read(band->now, width, band->rows * width, cells));
}

/* Gathers the plate on rank 0, which reports on it. Returns whether its heat was kept. */
static bool report(const Band *band, const float *cells) {
    int size = band->width;
    float *plate = allocate(band->rank ? 1 : (size_t)size * size, sizeof *plate);
    int *counts = allocate(2 * (size_t)band->ranks, sizeof *counts);
    int *starts = counts + band->ranks;
    for (int rank = 0; rank < band->ranks; rank++) {
        starts[rank] = first_row(size, rank, band->ranks) * size;
        counts[rank] = first_row(size, rank + 1, band->ranks) * size - starts[rank];
    }
    MPI_Gatherv(cells, band->rows * size, MPI_FLOAT, plate, counts, starts, MPI_FLOAT, 0,
                MPI_COMM_WORLD);
    double before = 0;
    double after = 0;
    uint32_t checksum = 0;
    for (int i = 0; !band->rank && i < size * size; i++) {
        uint32_t bits;
        memcpy(&bits, &plate[i], sizeof bits);
        checksum = checksum * 31 + bits;
        before += heat_at_start(size, i % size, i / size);
        after += plate[i];
    }
    if (!band->rank)
        printf(
            "Result: %.2f%% of the heat is kept, the centre is at %.4f, and the checksum is %08x\n",
            100 * after / before, plate[size / 2 * size + size / 2], checksum);
    free(plate);
    free(counts);
    return fabs(after - before) <= 1e-4 * before;
}

int main(int argc, char **argv) {
    static const char usage[] = "[SIZE [STEPS]]";
    Band band = {.width = (int)number_argument(argc, argv, 1, 1024, 16384, usage)};
    uint32_t steps = number_argument(argc, argv, 2, 1000, 100000000, usage);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &band.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &band.ranks);
    if (band.ranks > band.width) {
        if (!band.rank)
            fprintf(stderr, "%d ranks need a size of at least %d\n", band.ranks, band.ranks);
        MPI_Finalize();
        return 2;
    }
    int top = first_row(band.width, band.rank, band.ranks);
    band.rows = first_row(band.width, band.rank + 1, band.ranks) - top;
    float *cells = allocate((size_t)(band.rows + 2) * band.width, sizeof *cells);
    band.sent = cells + (size_t)band.rows * band.width;
    band.received = band.sent + band.width;
    for (int i = 0; i < band.rows * band.width; i++)
        cells[i] = heat_at_start(band.width, i % band.width, top + i / band.width);

    ag_context gpu = open_device();
    simulate(gpu, &band, cells, steps);
    bool is_kept = report(&band, cells);
    free(cells);
    ag_context_destroy(gpu);
    MPI_Finalize();
    return !is_kept;
}
