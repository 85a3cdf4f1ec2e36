/* The benchmark's own use of the GPU. Failures go to the table, and give NAN. */
#pragma once

/* Bytes read and written by the driver's device-to-device copy of 1 GiB. */
double card_copy_gbps(void);
double card_free_bytes(void);
/* Allocates memory until about `bytes` are left. */
void card_leave_only(double bytes);
/* Frees what card_leave_only took. */
void card_give_back(void);
