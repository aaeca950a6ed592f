import type { JsonNode } from '@/lib/base/json/node';

export const RESOURCE_UPDATED = 'notifications/resources/updated';

/** Whether that notification's params name the resource, or a part of it. A server may report an update for either. */
export function isUpdateOf(params: JsonNode | undefined, resource: string): boolean {
  const uri = params?.get('uri')?.string ?? '';
  return (
    uri === resource || (uri.startsWith(resource) && /[/#?:]/.test(uri.slice(resource.length - 1, resource.length + 1)))
  );
}
