/** A name as it is compared: in lower case and without accents, so that "cafe" finds "Café". */
export const fold = (text: string): string =>
  text
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
