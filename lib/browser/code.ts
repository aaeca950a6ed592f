import { skipToken, useQuery } from '@tanstack/react-query';

/**
 * Loads code that the first screen need not wait for, once `load` is given. With `lazy`, React would hold it back for
 * 300 ms.
 */
export const useCode = <Module>(name: string, load?: () => Promise<Module>): { data?: Module; error: Error | null } =>
  useQuery({
    queryKey: ['code', name],
    queryFn: load ?? skipToken,
    gcTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
