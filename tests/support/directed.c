/*
 * Lets the legacy ibdiagnet run on ibsim. Preload it before libumad2sim.
 *
 * Its ibis sends directed SMPs through the agent of the LID-routed class. A kernel allows that,
 * but libumad2sim crashes on a reply whose class has no agent. So each class gets one.
 */
#include <dlfcn.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <string.h>

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)])
{
    int (*next)(int, int, int, uint8_t, long *);
    void *address = dlsym(RTLD_NEXT, "umad_register");
    memcpy((void *)&next, (const void *)&address, sizeof address);
    if (mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED)
        (void)next(portid, UMAD_CLASS_SUBN_DIRECTED_ROUTE, mgmt_version, rmpp_version, method_mask);
    return next(portid, mgmt_class, mgmt_version, rmpp_version, method_mask);
}
