import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { type Mode, Viewer } from '@/components/viewer/Viewer';
import { type JsonNode, readJson } from '@/lib/base/json/node';
import { decode } from '@/lib/base/json/utf8';
import { fetchJson } from '@/lib/browser/api';
import { useScope } from '@/lib/browser/scope';
import type { Place } from '@/lib/recording/call';

const PARTS = { Input: 'inputSchema', Output: 'outputSchema', Payload: 'payloadSchema' };

/** The item that a server listed at `place`, once it is loaded. */
export function useDefinition(
  recording: string,
  place: Place | undefined,
): { definition?: JsonNode; error: Error | null } {
  const { data, error } = useQuery({
    queryKey: ['definition', recording, place],
    queryFn: place ? () => fetchJson({ recording, ...place }) : skipToken,
    placeholderData: place ? keepPreviousData : undefined,
  });
  // By its text, so that a definition which is listed again unchanged stays the same object.
  const text = useMemo(() => data && decode(data), [data]);
  return { definition: useMemo(() => data && readJson(data), [text]), error };
}

/** An item as the server listed it: a tool's two schemas, and the whole of it. */
export function Definition({ place: { seq, path }, definition }: { place: Place; definition: JsonNode }): ReactNode {
  const { recording = '' } = useScope();
  const body = { recording, seq, path };
  const schemas = Object.entries(PARTS).flatMap(([label, key]): Mode[] => {
    const part = definition.get(key);
    return part ? [{ label, as: 'tree', body: { ...body, path: [...path, part.index] } }] : [];
  });
  return (
    <Viewer
      key={seq}
      body={body}
      className="flex-1"
      fileName="definition.json"
      modes={[...schemas, { label: 'Whole', as: 'tree', body }, { label: 'Raw', as: 'text', body }]}
    />
  );
}
