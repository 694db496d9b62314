/* The name by which programs of the first release include the constants of K-283. */
#include "parameters/k283.h"
